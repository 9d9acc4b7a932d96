"""Node, npm and Pi."""

import re
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Fix, Location, run_this
from solpi_doctor.catalogue.reasons import toolchain as reasons
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Probe
from solpi_doctor.pi import versions
from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.toolchain import Toolchain

_INSTALL_PI = f"npm install -g {versions.PI_PACKAGE}"


def check_toolchain(facts: InstallFacts) -> list[Finding]:
    toolchain, probe = facts.toolchain, facts.probe
    findings = [*_node(toolchain, probe), *_pi(toolchain), *_siblings(toolchain, probe)]
    if not toolchain.npm and not any(found.code == "NODE_NOT_FOUND" for found in findings):
        findings.append(reasons.NPM_NOT_FOUND.finding("npm", "There is no npm on PATH."))
    return findings


def _node(toolchain: Toolchain, probe: Probe) -> Iterator[Finding]:
    pi, node = toolchain.pi, toolchain.node
    if toolchain.node_fits or (pi and (pi.kind == "binary" or pi.is_oh_my_pi)):
        return
    # A wrapper may bring a Node of its own, so only a start that failed proves anything.
    is_guess = bool(pi and pi.kind == "wrapper" and probe.outcome != "failed")
    if is_guess and probe.node_version:
        return
    wanted, major = _node_wanted(pi.node_range if pi else None)
    fix = run_this(
        f"Install Node {wanted} and put it first on PATH. With nvm:", f"nvm install {major}"
    )
    if pi and pi.interpreter not in (None, "node"):
        fix = run_this(
            f"Pi's first line names {pi.interpreter}. With Node {wanted}, run:", _INSTALL_PI
        )
    if node and node.version:
        reason = reasons.NODE_TOO_OLD
        message = f"Pi would run on Node {node.version} ({node.path}), and needs {wanted}."
    else:
        reason = reasons.NODE_NOT_FOUND
        name = (pi and pi.interpreter) or "node"
        message = f"{node.path} gives no version." if node else f"Pi needs {name}: there is none."
    yield reason.finding("node", message, fix, basis="inferred" if is_guess else "observed")


def _node_wanted(engines: str | None) -> tuple[str, str]:
    """The range and its first major release. An old Pi asks for less than SoL-Pi needs."""
    lowest = re.search(r"(\d+)(?:\.\d+)*", engines or "")
    if engines and lowest and versions.at_least(lowest[0], versions.NODE_FLOOR):
        return engines, lowest[1]
    return f">={versions.NODE_FLOOR}", versions.NODE_FLOOR.partition(".")[0]


def _pi(toolchain: Toolchain) -> Iterator[Finding]:
    pi = toolchain.pi
    if not pi:
        asked = toolchain.pi_asked_for
        message = f"{asked} is not a program that can be run." if asked else "No pi is on PATH."
        fix: Fix = "Correct the path after --pi." if asked else run_this("Install Pi:", _INSTALL_PI)
        yield reasons.PI_NOT_FOUND.finding("pi", message, fix)
    host = pi or next(iter(toolchain.on_path), None)
    if host and host.is_oh_my_pi:
        yield reasons.HOST_UNSUPPORTED.finding("pi", f"{host.path} is oh-my-pi, not Pi.")
    elif pi and not versions.at_least(pi.version, versions.PI_FLOOR):
        yield _too_old(pi, toolchain)
    elif pi and pi.version not in versions.TESTED_UPSTREAM:
        version = f"Pi {pi.version}" if pi.version else "a Pi of unknown version"
        yield reasons.PI_VERSION_UNTESTED.finding("pi", f"SoL-Pi may be untested on {version}.")
    yield from _rivals_on_path(toolchain)


def _too_old(pi: PiExecutable, toolchain: Toolchain) -> Finding:
    message = f"{pi.path} is Pi {pi.version}. SoL-Pi needs {versions.PI_FLOOR} or later."
    commands = [f"{_INSTALL_PI}@latest"]
    if pi.package == versions.RETIRED_PACKAGE:
        message += f" It is the retired package {pi.package}, which gets no updates."
        commands.insert(0, f"npm uninstall -g {pi.package}")
    lead = "Run:"
    if toolchain.node and not versions.at_least(toolchain.node.version, versions.NODE_FLOOR):
        message += f" Node {toolchain.node.version} holds it back: newer releases do not run on it."
        lead = f"Move to Node {versions.NODE_FLOOR} or later, then run:"
    return reasons.PI_TOO_OLD.finding("pi", message, run_this(lead, *commands))


def _rivals_on_path(toolchain: Toolchain) -> Iterator[Finding]:
    # A shim whose package is unknown most likely starts one of the others.
    installs = {one.package_dir: one for one in reversed(toolchain.on_path) if one.version}
    distinct = [
        one for one in toolchain.on_path if one in installs.values() and not one.is_oh_my_pi
    ]
    if len(distinct) > 1:
        listed = ", ".join(f"{one.path} ({one.version})" for one in distinct)
        yield reasons.PI_MULTIPLE_INSTALLS.finding(
            "pi",
            f"PATH has {len(distinct)} installs of Pi: {listed}. A shell runs the first.",
            location=Location(path=distinct[1].path),
        )


def _siblings(toolchain: Toolchain, probe: Probe) -> Iterator[Finding]:
    odd = [sibling for sibling in toolchain.siblings if not sibling.in_range]
    if not odd and probe.outcome == "failed" and not (probe.errors or probe.culprit):
        odd = [one for one in toolchain.siblings if one.version != toolchain.pi_version]
    if odd:
        listed = ", ".join(f"{one.name} {one.version or 'nowhere'} for {one.wanted}" for one in odd)
        yield reasons.PI_PACKAGES_MIXED.finding(
            "pi",
            f"Pi {toolchain.pi_version} finds {listed}.",
            run_this("Install Pi afresh:", f"npm uninstall -g {versions.PI_PACKAGE}", _INSTALL_PI),
        )
