"""Node, npm, Pi, its launcher and its environment."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons import toolchain as reasons
from solpi_doctor.catalogue.reasons.install import PI_START_FAILED
from solpi_doctor.checks.common.remedies import update_solpi
from solpi_doctor.checks.host.node import check_node
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Probe
from solpi_doctor.pi import versions
from solpi_doctor.pi.actions import Action, InShell, Run
from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.install_methods import RELEASES_PAGE, reinstall_commands, upgrade_commands
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.known_bugs import FALSE_SUCCESS

_DOWNLOAD = f"Download Pi from {RELEASES_PAGE}."


@check("toolchain")
def check_toolchain(facts: InstallFacts) -> list[Finding]:
    toolchain = facts.toolchain
    of_node = check_node(facts)
    findings = [*of_node, *_pi(facts), *_rivals_on_path(toolchain), *check_environment(facts)]
    findings += _siblings(toolchain, facts.probe)
    if not of_node:
        findings += _launcher(toolchain)
    if not toolchain.npm and not any(found.code == "NODE_NOT_FOUND" for found in of_node):
        findings.append(reasons.NPM_NOT_FOUND.finding("npm", "There is no npm on PATH."))
    return findings


def upgrade_pi(toolchain: Toolchain, version: str = "latest") -> tuple[Action, ...]:
    """The commands that move this Pi to `version`, the way that it was installed.

    Pi's own installer, Nix and Homebrew only go to their newest. A downloaded binary has none.
    """
    return upgrade_commands(toolchain.pi, version)


def get_newest_pi(facts: InstallFacts, lead: str = "Run:") -> Remedy:
    """With SoL-Pi's update too, where the newest Pi would bring out its false success."""
    commands = upgrade_pi(facts.toolchain)
    text = lead if commands else _DOWNLOAD
    if not (facts.solpi and facts.solpi.has(FALSE_SUCCESS)):
        return run_this(text, *commands)
    update = update_solpi(facts)
    why = f"On the newest Pi this SoL-Pi has a bug: {FALSE_SUCCESS.summary}."
    how = "So update SoL-Pi as well." if update.actions else update.text
    return run_this(f"{why} {how} {text}", *commands, *update.actions)


def check_environment(facts: InstallFacts) -> list[Finding]:
    findings = []
    if broken := facts.toolchain.broken_variables:
        names, them = " and ".join(broken), "it" if len(broken) == 1 else "them"
        findings.append(
            reasons.PI_ENVIRONMENT_BROKEN.finding(
                ", ".join(broken),
                f"Pi does not start with your {names}, and starts without {them}.",
                run_this(
                    f"Correct or remove {them} in the shell profile, launcher or CI job that "
                    f"sets {them}. For this shell:",
                    InShell("unset", broken),
                ),
            )
        )
    for name in facts.toolchain.untried_variables:
        message = f"{name} needs something that the stage withholds, so Pi was tried without it."
        findings.append(reasons.PI_ENVIRONMENT_UNTRIED.finding(name, message))
    return findings


def _launcher(toolchain: Toolchain) -> Iterator[Finding]:
    if why := toolchain.launcher_unfollowed:
        reason = reasons.PI_LAUNCHER_NOT_FOLLOWED
        yield reason.finding("pi", f"{why}.", [Remedy(text=step) for step in reason.steps])
    elif toolchain.pi and toolchain.launcher_failure:
        yield PI_START_FAILED.finding(
            "pi",
            f"Pi's launcher fails in this project. {toolchain.launcher_failure}.",
            run_this(
                "Repair the launcher or its version manager. To see all that it says:",
                Run((toolchain.pi.path, "--version")),
            ),
            location=Location(path=toolchain.pi.path),
        )


def _pi(facts: InstallFacts) -> Iterator[Finding]:
    pi, asked = facts.toolchain.pi, facts.toolchain.pi_asked_for
    if not pi and asked:
        message = f"{asked} is not a program that can be run."
        yield reasons.PI_NOT_FOUND.finding("pi", message, "Correct the path after --pi.")
    elif not pi:
        fix = get_newest_pi(facts, "To install Pi:")
        yield reasons.PI_NOT_FOUND.finding("pi", "No pi is on PATH.", fix)
    is_out_of_reach = facts.toolchain.launcher_failure or facts.toolchain.launcher_unfollowed
    host = pi or next(iter(facts.toolchain.on_path), None)
    if host and host.is_oh_my_pi:
        yield reasons.HOST_UNSUPPORTED.finding("pi", f"{host.path} is oh-my-pi, not Pi.")
    elif pi and not versions.at_least(pi.version, versions.PI_FLOOR):
        yield _too_old(pi, facts)
    elif (
        pi
        and pi.version not in versions.TESTED_UPSTREAM
        and facts.expects_solpi
        and not is_out_of_reach
    ):
        version = f"Pi {pi.version}" if pi.version else "a Pi of unknown version"
        yield reasons.PI_VERSION_UNTESTED.finding("pi", f"SoL-Pi may be untested on {version}.")


def _too_old(pi: PiExecutable, facts: InstallFacts) -> Finding:
    message = f"{pi.path} is Pi {pi.version}. SoL-Pi needs {versions.PI_FLOOR} or later."
    if pi.is_retired:
        message += f" It is the retired package {pi.package}, which gets no updates."
    node, lead = facts.toolchain.node, "Run:"
    if node and not versions.at_least(node.version, versions.NODE_FLOOR):
        message += f" Node {node.version} holds it back: newer releases do not run on it."
        lead = f"Move to Node {versions.NODE_FLOOR} or later, then run:"
    fix = get_newest_pi(facts, lead)
    if facts.expects_solpi:
        return reasons.PI_TOO_OLD.finding("pi", message, fix)
    message = f"The doctor can start only Pi {versions.PI_FLOOR} or later."
    return reasons.PI_TOO_OLD.finding("pi", message, fix, severity="warning")


def _rivals_on_path(toolchain: Toolchain) -> Iterator[Finding]:
    # A shim whose package is unknown most likely starts one of the others.
    installs: dict[str | None, PiExecutable] = {}
    for pi in toolchain.on_path:
        if pi.version and not pi.is_oh_my_pi:
            installs.setdefault(pi.package_dir, pi)
    distinct = list(installs.values())
    if len(distinct) > 1:
        listed = ", ".join(f"{pi.path} ({pi.version})" for pi in distinct)
        yield reasons.PI_MULTIPLE_INSTALLS.finding(
            "pi",
            f"PATH has {len(distinct)} installs of Pi: {listed}. A shell runs the first.",
            location=Location(path=distinct[1].path),
        )


def _siblings(toolchain: Toolchain, probe: Probe) -> Iterator[Finding]:
    pi, siblings = toolchain.pi, toolchain.siblings
    odd = [sibling for sibling in siblings if not sibling.in_range]
    if not odd and probe.outcome == "failed" and not (probe.errors or probe.culprit):
        odd = [sibling for sibling in siblings if sibling.version != toolchain.pi_version]
    if pi and odd:
        listed = ", ".join(
            f"{sibling.name} {sibling.version or 'nowhere'} for {sibling.wanted}" for sibling in odd
        )
        yield reasons.PI_PACKAGES_MIXED.finding(
            "pi",
            f"Pi {pi.version} finds {listed}.",
            run_this("Install Pi afresh:", *reinstall_commands(pi)),
        )
