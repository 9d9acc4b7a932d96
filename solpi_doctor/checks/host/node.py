"""Whether Pi has a Node that it can run on, and how to give it one."""

import re

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons import toolchain as reasons
from solpi_doctor.checks.common.naming import located
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.pi.actions import Action, from_template
from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.install_methods import (
    INSTALLER,
    RUN_INSTALLER,
    VOLTA,
    method_of,
    upgrade_commands,
)
from solpi_doctor.pi.node_managers import MANAGERS, NVM
from solpi_doctor.pi.toolchain import Toolchain, node_name

_MANAGERS = {manager.name: manager for manager in MANAGERS}


def check_node(facts: InstallFacts) -> list[Finding]:
    toolchain, probe = facts.toolchain, facts.probe
    pi, node = toolchain.pi, toolchain.node
    if toolchain.node_fits or toolchain.launcher_unfollowed:
        return []
    if pi and (pi.kind == "binary" or pi.is_oh_my_pi):
        return []
    if pi and pi.kind == "wrapper" and toolchain.launcher_failure and node and not node.version:
        # Every shim of a version manager fails alike, and the launcher's own words say why.
        return []
    # A wrapper may bring a Node of its own, so only a start that failed proves anything.
    has_failed = probe.outcome == "failed" or toolchain.launcher_failure
    is_guess = bool(pi and pi.kind == "wrapper" and not has_failed)
    if is_guess and probe.node_version:
        return []
    wanted, major = _node_wanted(pi.node_range if pi else None)
    reason = reasons.NODE_TOO_OLD if node and node.version else reasons.NODE_NOT_FOUND
    finding = reason.finding(
        "node",
        _told(toolchain, wanted),
        _past_the_pin(toolchain, major) or _another_node(toolchain, wanted, major),
        basis="inferred" if is_guess else "observed",
        location=located(toolchain.node_pin),
    )
    return [finding]


def _told(toolchain: Toolchain, wanted: str) -> str:
    node = toolchain.node
    if node is None:
        sentences = [f"Pi needs {node_name(toolchain.pi)}: there is none."]
    elif node.version is None:
        sentences = [f"{node.path} gives no version."]
    else:
        sentences = [f"Pi would run on Node {node.version} ({node.path}), and needs {wanted}."]
    if toolchain.launcher_failure:
        sentences.append(f"{toolchain.launcher_failure}.")
    if toolchain.node_pin:
        sentences.append("The file below asks for that Node.")
    return " ".join(sentences)


def _node_wanted(engines: str | None) -> tuple[str, str]:
    """The range and its first major release. An old Pi asks for less than SoL-Pi needs."""
    lowest = re.search(r"(\d+)(?:\.\d+)*", engines or "")
    if engines and lowest and versions.at_least(lowest[0], versions.NODE_FLOOR):
        return engines, lowest[1]
    return f">={versions.NODE_FLOOR}", versions.NODE_FLOOR.partition(".")[0]


def _past_the_pin(toolchain: Toolchain, major: str) -> list[Remedy]:
    if not toolchain.node_pin:
        return []
    remedies = [Remedy(text=f"Make it ask for the newest Node {major}.")]
    manager = _MANAGERS.get(toolchain.node_manager or "")
    if manager and manager.override:
        text = "If the project needs its old Node, start Pi with:"
        remedies.append(run_this(text, from_template(manager.override, major=major)))
    return remedies


def _another_node(toolchain: Toolchain, wanted: str, major: str) -> Remedy:
    pi = toolchain.pi
    if method_of(pi) == INSTALLER:
        return run_this(f"Put Node {wanted} first on PATH, and run Pi's installer:", RUN_INSTALLER)
    if pi and pi.interpreter not in (None, "node"):
        text = f"Pi's first line names {pi.interpreter}. With Node {wanted}, run:"
        return run_this(text, *upgrade_commands(pi, pi.version or "latest"))
    manager = _MANAGERS.get(toolchain.node_manager or "", NVM)
    commands: list[Action] = [from_template(step, major=major) for step in manager.make_default]
    if pi and _stays_with_its_node(pi):
        commands += upgrade_commands(pi, pi.version or "latest")
    text = f"Install Node {wanted} and put it first on PATH. With {manager.name}:"
    return run_this(text, *commands)


def _stays_with_its_node(pi: PiExecutable) -> bool:
    """Version managers keep global packages apart for each Node."""
    in_nodes_folder = re.search(r"[/\\]node(?:js|-versions)?[/\\]v?\d", pi.package_dir or "")
    return method_of(pi) == VOLTA or in_nodes_folder is not None
