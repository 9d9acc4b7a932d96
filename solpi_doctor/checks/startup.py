"""Whether Pi and its extensions started on the stage."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.catalogue.reasons import install as reasons
from solpi_doctor.checks.fidelity import check_fidelity
from solpi_doctor.checks.load_failures import check_load_failures
from solpi_doctor.checks.remedies import name_of, source_of, turn_off
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import ExtensionError
from solpi_doctor.solpi.known_bugs import HARMLESS_ERROR, NO_SESSION_ERROR


def check_startup(facts: InstallFacts) -> list[Finding]:
    errors = facts.probe.own_errors
    findings = [*_conflicts(facts, errors), *check_load_failures(facts)]
    if not findings:
        findings += _no_start(facts)
    return [*findings, *_runtime_errors(facts, errors), *check_fidelity(facts)]


def solpi_failed_to_start(facts: InstallFacts) -> bool:
    return any(
        error.handler.event == "session_start" and facts.is_solpi(error.handler.path)
        for error in facts.probe.errors
    )


def _conflicts(facts: InstallFacts, errors: list[ExtensionError]) -> Iterator[Finding]:
    tools: dict[tuple[str, str], list[str]] = {}
    for error in errors:
        if error.conflict_with and error.conflict_tool:
            tools.setdefault((error.conflict_with, error.handler.path), []).append(
                error.conflict_tool
            )
    for (first, second), names in tools.items():
        yield reasons.TOOL_CONFLICT.finding(
            ", ".join(names),
            f"{name_of(facts, first)} and {name_of(facts, second)} both claim "
            f"{', '.join(names)} while they load, so Pi refuses to start.",
            [
                turn_off(facts, first, "To turn off the first"),
                turn_off(facts, second, "To turn off the second"),
            ],
            location=source_of(facts, second),
            evidence=(first, second),
        )


def _no_start(facts: InstallFacts) -> Iterator[Finding]:
    probe, pi = facts.probe, facts.toolchain.pi
    has_other_cause = facts.trust.broken_store or (
        pi and pi.kind == "wrapper" and not probe.node_version and not facts.toolchain.node_fits
    )
    if probe.outcome not in ("timeout", "failed") or (
        probe.outcome == "failed" and has_other_cause
    ):
        return
    reason = reasons.PI_START_TIMEOUT if probe.outcome == "timeout" else reasons.PI_START_FAILED
    if not probe.culprit:
        fix = "Allow more time with --timeout 120, or try `doctor -- --no-extensions`."
        yield reason.finding("pi", f"{probe.why}.", fix if probe.outcome == "timeout" else None)
        return
    path, event = probe.culprit.path, probe.culprit.event
    doing = f"in the {event} handler of" if event else "loading"
    yield reason.finding(
        path,
        f"{probe.why}. It was {doing} {name_of(facts, path)}.",
        turn_off(facts, path),
        location=source_of(facts, path),
    )


def _runtime_errors(facts: InstallFacts, errors: list[ExtensionError]) -> Iterator[Finding]:
    for error in errors:
        path, event = error.handler.path, error.handler.event
        is_solpi = facts.is_solpi(path)
        is_explained = (event == "session_start" and facts.config is None) or (
            facts.flags.no_session and NO_SESSION_ERROR in error.message
        )
        if event and not (is_solpi and is_explained):
            name = "SoL-Pi" if is_solpi else name_of(facts, path)
            is_harmless = is_solpi and HARMLESS_ERROR in error.message
            fix = None if is_solpi else turn_off(facts, path, "Update it. To turn it off")
            yield reasons.EXTENSION_RUNTIME_ERROR.finding(
                path,
                f"{name} threw in {event}: {error.message}",
                "This is known since Pi 0.87, and the run goes on." if is_harmless else fix,
                severity="error" if is_solpi and not is_harmless else "warning",
                location=Location(path=path),
            )
