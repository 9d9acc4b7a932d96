"""Where and how a then_run command would run, and whether its failure would be seen."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy
from solpi_doctor.catalogue.reasons import tools as reasons
from solpi_doctor.catalogue.reasons.fusion import THEN_RUN_FALSE_SUCCESS
from solpi_doctor.checks.remedies import located, name_of, set_false, source_of, turn_off
from solpi_doctor.checks.tool_surface import Surface, surface_of
from solpi_doctor.checks.tools import describe_absence, obstacle_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.solpi.config.file import FUSION
from solpi_doctor.solpi.copies import SolPiCopy
from solpi_doctor.solpi.known_bugs import FALSE_SUCCESS, IGNORES_SHELL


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
    location: Location | None
    if obstacle.kind == "foreign" and obstacle.name:
        verb = "owns" if surface.basis == "observed" else "possibly owns"
        cause = f"{name_of(facts, obstacle.name)} {verb} bash."
        fix = [turn_off(facts, obstacle.name, "To go back to Pi's own bash")]
        location = source_of(facts, obstacle.name)
    else:
        cause, fix, location = describe_absence(facts, obstacle, ["bash"])
    yield reasons.EXECUTION_BACKEND_UNSUPPORTED.finding(
        "bash",
        f"{cause} then_run still runs its command in a plain shell on this machine, outside any "
        "sandbox or remote backend.",
        [set_false(facts, FUSION, "To stop that"), *fix],
        basis=surface.basis,
        location=location,
    )


def _shell(facts: InstallFacts, solpi: SolPiCopy) -> Iterator[Finding]:
    settings = facts.settings
    places = {"shellPath": settings.shell_path, "shellCommandPrefix": settings.shell_prefix}
    keys = [key for key, place in places.items() if place]
    if keys and solpi.has(IGNORES_SHELL):
        yield reasons.THEN_RUN_SHELL_MISMATCH.finding(
            ", ".join(keys),
            f"bash obeys {' and '.join(keys)}; this SoL-Pi's then_run does not. The same command "
            "can pass in one and fail in the other.",
            [
                Remedy(text="Update SoL-Pi, or delete the setting."),
                set_false(facts, FUSION),
            ],
            basis="inferred",
            location=located(places[keys[0]]),
        )


def _false_success(facts: InstallFacts, solpi: SolPiCopy) -> Iterator[Finding]:
    version = facts.toolchain.pi_version
    if version and solpi.has(FALSE_SUCCESS) and versions.at_least(version, FALSE_SUCCESS.since_pi):
        yield THEN_RUN_FALSE_SUCCESS.finding(
            "then_run",
            f"On Pi {version} this SoL-Pi will record a failing then_run as succeeded, so the "
            "model is told that failing tests passed.",
            [
                Remedy(text="Update SoL-Pi to a version with isErrorResult in then-run.ts."),
                set_false(facts, FUSION),
            ],
            basis="inferred",
            location=Location(path=solpi.entry),
        )


def _guards(facts: InstallFacts) -> Iterator[Finding]:
    if guards := facts.others_with_hook("tool_call"):
        yield reasons.THEN_RUN_BYPASSES_GUARD.finding(
            "then_run",
            f"Tool calls are watched by {', '.join(guards)}, but then_run raises no bash call.",
            basis="inferred",
            evidence=guards,
        )
