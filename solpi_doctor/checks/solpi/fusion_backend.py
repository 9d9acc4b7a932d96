"""Where and how a command would run, and whether a then_run's failure would be seen."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons import tools as reasons
from solpi_doctor.catalogue.reasons.fusion import THEN_RUN_FALSE_SUCCESS
from solpi_doctor.checks.common.naming import located, name_of, source_of
from solpi_doctor.checks.common.needs import NO_FAILED_START, REQUEST, SOLPI_START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import for_them_all, give_up, set_false, update_solpi
from solpi_doctor.checks.common.tool_surface import Surface, surface_of
from solpi_doctor.checks.host.shell import shell_settings
from solpi_doctor.checks.registry import check
from solpi_doctor.checks.solpi.obstacles import describe_absence, obstacle_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.solpi.config.file import FUSION
from solpi_doctor.solpi.copies import SolPiCopy
from solpi_doctor.solpi.known_bugs import FALSE_SUCCESS, IGNORES_SHELL

_ESCAPES = (
    "then_run still runs its command in a plain shell on this machine, outside any sandbox or "
    "remote backend."
)
_MAY_ESCAPE = (
    "Its bash was not tried. If that is a sandbox or a remote shell, then_run escapes it; a "
    "wrapper that only draws the call does no harm."
)


@check("mechanisms", needs=(SOLPI_START, NO_FAILED_START), observes=(REQUEST,))
def check_fusion_backend(facts: InstallFacts) -> list[Finding]:
    if not facts.is_on(FUSION):
        return []
    findings = [*_bash(facts, surface_of(facts)), *_guards(facts)]
    if facts.solpi:
        findings += [*_shell(facts, facts.solpi), *_false_success(facts, facts.solpi)]
    return findings


def _bash(facts: InstallFacts, surface: Surface) -> Iterator[Finding]:
    obstacle = obstacle_of(facts, surface, "bash")
    if obstacle is None:
        return
    if obstacle.kind == "foreign" and obstacle.name:
        yield _foreign_bash(facts, surface, obstacle.name)
        return
    cause, fix, location = describe_absence(facts, obstacle, ["bash"])
    yield reasons.EXECUTION_BACKEND_UNSUPPORTED.finding(
        "bash",
        f"{cause} {_ESCAPES}",
        [*fix, set_false(facts, FUSION, "To stop that")],
        basis=surface.basis,
        location=location,
    )


def _foreign_bash(facts: InstallFacts, surface: Surface, owner: str) -> Finding:
    if facts.probe.shells.get("bash") in ("same", "drops-settings"):
        return reasons.EXECUTION_BACKEND_UNSUPPORTED.finding(
            "bash",
            f"{name_of(facts, owner)} owns bash, and was seen to start a plain local shell, as "
            "then_run does.",
            "Nothing needs fixing.",
            severity="info",
            culprits=[culprit_of(facts, owner)],
        )
    # With the owner gone, the next in line would have it.
    others = (
        loaded for loaded in facts.probe.extensions or facts.suspected if "bash" in loaded.tools
    )
    claimants = list(dict.fromkeys([owner, *(loaded.path for loaded in others)]))
    verb = "owns" if surface.basis == "observed" else "possibly owns"
    cause = f"{name_of(facts, owner)} {verb} bash"
    if claimants[1:]:
        cause += f", and after it {', '.join(name_of(facts, path) for path in claimants[1:])}"
    lead = "To go back to Pi's own bash"
    ways = [give_up(facts, path, ["bash"], lead) for path in claimants]
    back = for_them_all(ways, lead)
    remedies = [*back, set_false(facts, FUSION, "To stop that")]
    was_seen = "bash" in facts.probe.shells
    if not was_seen and facts.probe.outcome in ("static", "handed-over"):
        remedies.insert(0, run_this("To see what it does, run:", RunDoctor("doctor")))
    return reasons.EXECUTION_BACKEND_UNSUPPORTED.finding(
        "bash",
        f"{cause}. {_ESCAPES if was_seen else _MAY_ESCAPE}",
        remedies,
        basis="observed" if was_seen else "inferred",
        location=source_of(facts, owner),
        culprits=[culprit_of(facts, path) for path in claimants],
    )


def _shell(facts: InstallFacts, solpi: SolPiCopy) -> Iterator[Finding]:
    settings = shell_settings(facts)
    seen = [match for tool, match in facts.probe.shells.items() if tool.startswith("then_run")]
    if settings and ("drops-settings" in seen if seen else solpi.has(IGNORES_SHELL)):
        yield reasons.THEN_RUN_SHELL_MISMATCH.finding(
            ", ".join(settings),
            f"bash obeys {' and '.join(settings)}; this SoL-Pi's then_run does not. The same "
            "command can pass in one and fail in the other.",
            [update_solpi(facts), Remedy(text="Or delete the setting."), set_false(facts, FUSION)],
            basis="observed" if seen else "inferred",
            location=located(next(iter(settings.values()))),
        )


def _false_success(facts: InstallFacts, solpi: SolPiCopy) -> Iterator[Finding]:
    """The source's word counts only where no trial has the last one."""
    failing = (trial for trial in facts.trials if trial.name.startswith("failing"))
    if any(trial.result == "passed" or trial.fault == "false-success" for trial in failing):
        return
    version = facts.toolchain.pi_version
    if version and solpi.has(FALSE_SUCCESS) and versions.at_least(version, FALSE_SUCCESS.since_pi):
        yield THEN_RUN_FALSE_SUCCESS.finding(
            "then_run",
            f"On Pi {version} this SoL-Pi will record a failing then_run as succeeded, so the "
            "model is told that failing tests passed.",
            [update_solpi(facts), set_false(facts, FUSION)],
            basis="inferred",
            location=Location(path=solpi.entry),
            about=FUSION,
        )


def _guards(facts: InstallFacts) -> Iterator[Finding]:
    if guards := facts.others_with_hook("tool_call"):
        names = dict.fromkeys(name_of(facts, path) for path in guards)
        yield reasons.THEN_RUN_BYPASSES_GUARD.finding(
            "then_run",
            f"Tool calls are watched by {', '.join(names)}, but then_run raises no bash call.",
            basis="inferred",
            evidence=guards,
        )
