"""Whether Pi started on the stage, and how much the live probe could therefore verify."""

from collections.abc import Iterator

from solpi_doctor.checks.remedies import located, name_of, source_of, turn_off
from solpi_doctor.report.finding import Finding
from solpi_doctor.report.reasons import install as reasons
from solpi_doctor.report.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.stage.facts import ExtensionError
from solpi_doctor.stage.install_facts import InstallFacts


def check_startup(facts: InstallFacts) -> list[Finding]:
    errors = [error for error in facts.probe.errors if not error.stage_lacks]
    findings = [*_conflicts(facts, errors), *_load_failures(facts, errors)]
    if not findings:
        findings += _no_start(facts)
    findings += _runtime_errors(facts, errors)
    if gaps := list(_gaps(facts)):
        findings.append(unverified("; ".join(gaps), _way_to_verify(facts)))
    if names := facts.flags.not_applied:
        message = f"Not applied on the stage: {', '.join(names)}."
        findings.append(reasons.PI_FLAGS_NOT_APPLIED.finding("stage", message))
    return findings


def unverified(why: str, fix: str | None = None) -> Finding:
    message = f"What the model is sent is not verified: {why}."
    return TOOL_SURFACE_UNVERIFIED.finding("tools", message, fix)


def is_stage_faithful(facts: InstallFacts) -> bool:
    """False when extensions that a real start would load were kept off the stage."""
    return not any(_left_off(facts))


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
            f"To turn off the first, {turn_off(facts, first)}\n"
            f"To turn off the second, {turn_off(facts, second)}",
            location=source_of(facts, second),
            evidence=(first, second),
        )


def _load_failures(facts: InstallFacts, errors: list[ExtensionError]) -> Iterator[Finding]:
    for error in errors:
        path = error.handler.path
        if error.handler.event is None and not error.conflict_with:
            yield reasons.EXTENSION_LOAD_FAILED.finding(
                path,
                f"Pi refuses to start, because {name_of(facts, path)} fails: {error.message}",
                f"Repair or update it. To turn it off, {turn_off(facts, path)}",
                location=located(error.place) or source_of(facts, path),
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
        f"To turn that extension off, {turn_off(facts, path)}",
        location=source_of(facts, path),
    )


def _runtime_errors(facts: InstallFacts, errors: list[ExtensionError]) -> Iterator[Finding]:
    for error in errors:
        path, event = error.handler.path, error.handler.event
        is_solpi = facts.is_solpi(path)
        is_explained = (event == "session_start" and facts.config is None) or (
            facts.flags.no_session and "persistent" in error.message
        )
        if event and not (is_solpi and is_explained):
            name = "SoL-Pi" if is_solpi else name_of(facts, path)
            yield reasons.EXTENSION_RUNTIME_ERROR.finding(
                path,
                f"{name} threw in {event}: {error.message}",
                None if is_solpi else f"Update it. To turn it off, {turn_off(facts, path)}",
                severity="error" if is_solpi and not _is_harmless(error) else "warning",
                location=source_of(facts, path),
            )


def _is_harmless(error: ExtensionError) -> bool:
    """Since Pi 0.87 OCC says this although the run goes on. A run that stops has its own code."""
    return "continuation did not start" in error.message


def _gaps(facts: InstallFacts) -> Iterator[str]:
    probe = facts.probe
    if probe.outcome != "answered":
        yield "Pi did not start" if probe.outcome in ("timeout", "failed") else probe.why
    if probe.tools is None:
        return
    yield from _left_off(facts)
    for error in probe.errors:
        if error.stage_lacks:
            yield f"{error.handler.path} failed on the stage, which lacks {error.stage_lacks}"
    if names := facts.flags.extension_flags:
        yield f"{', '.join(names)} may change an extension's tools, and was not applied"


def _left_off(facts: InstallFacts) -> Iterator[str]:
    if facts.trust.headless and facts.withheld:
        yield "an extension trusts this project, whose code the doctor does not run on that word"
    for package in facts.inventory.packages:
        if package.scope == "temporary" and package.kind != "local" and package.state == "missing":
            yield f"-e {package.source} would have to be downloaded"


def _way_to_verify(facts: InstallFacts) -> str | None:
    pi, probe = facts.toolchain.pi, facts.probe
    if facts.trust.headless and facts.withheld:
        return "If you trust this project, run:\n  solpi-doctor doctor -- --approve"
    if pi and pi.kind == "wrapper" and (pi.sets_own_folders or probe.outcome == "stage"):
        return "Name Pi's own cli.js with --pi, and its folder with --agent-dir."
    if "could not be set up" in probe.why:
        return "Point TMPDIR at a writable folder with free space, outside any repository."
    if probe.outcome in ("stage", "no-request", "answered"):
        return TOOL_SURFACE_UNVERIFIED.steps[1]
    return None
