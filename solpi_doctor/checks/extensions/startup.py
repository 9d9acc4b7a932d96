"""Whether Pi and its extensions started on the stage."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Fix, Location, Remedy, Severity, worst_first
from solpi_doctor.catalogue.reasons import install as reasons
from solpi_doctor.catalogue.reasons.stage import EXTENSION_HANGS, PI_CRASHED
from solpi_doctor.checks.common.naming import located, name_of, source_of
from solpi_doctor.checks.common.needs import WHOLE_RUN
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import (
    find_culprit,
    for_the_author,
    turn_off,
    update_or_turn_off,
)
from solpi_doctor.checks.extensions.sources import is_told_here
from solpi_doctor.checks.host.fidelity import MORE_TIME, time_used
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import ExtensionError, Handler, Unfinished
from solpi_doctor.install.scenes import WHEN
from solpi_doctor.solpi.known_bugs import HARMLESS_ERROR, NO_SESSION_ERROR


@check("startup", observes=(WHOLE_RUN,))
def check_end(facts: InstallFacts) -> Iterator[Finding]:
    if not _ended_badly_after_start(facts):
        yield from _no_start(facts)
    elif facts.probe.unfinished:
        yield from _no_end(facts, facts.probe.unfinished)
    for end in facts.probe.later_ends:
        yield from _no_end(facts, end)


def _no_start(facts: InstallFacts) -> Iterator[Finding]:
    probe, pi = facts.probe, facts.toolchain.pi
    has_other_cause = facts.trust.broken_store or (
        pi and pi.kind == "wrapper" and not probe.node_version and not facts.toolchain.node_fits
    )
    is_late = probe.outcome == "timeout"
    if not is_late and (probe.outcome != "failed" or has_other_cause):
        return
    reason = reasons.PI_START_TIMEOUT if is_late else reasons.PI_START_FAILED
    was_stuck = probe.unfinished and probe.unfinished.how == "stalled"
    more_time = (
        "If it is only slow, allow it more time with --timeout 120." if was_stuck else MORE_TIME
    )
    fix = [Remedy(text=more_time)] if is_late else []
    message = f"{probe.why}{time_used(facts)}."
    if not probe.culprit:
        fix.append(find_culprit())
        yield reason.finding("pi", message, fix)
        return
    path, event = probe.culprit.path, probe.culprit.event
    outside_handlers = "running code of" if probe.extensions else "loading"
    doing = f"in the {event} handler of" if event else outside_handlers
    # Whoever happened to be loading when the time ran out need not be who used it.
    used = probe.unfinished.time_used if probe.unfinished else ()
    blamed = used[0].path if used else path
    yield reason.finding(
        blamed,
        f"{message} It was {doing} {name_of(facts, path)}.",
        [*fix, turn_off(facts, blamed, f"To turn {name_of(facts, blamed)} off")],
        location=source_of(facts, blamed),
        culprits=[culprit_of(facts, blamed)],
    )


def _no_end(facts: InstallFacts, unfinished: Unfinished) -> Iterator[Finding]:
    """Pi started, and then a turn or its shutdown did not come to an end."""
    if unfinished.stage_lacks or unfinished.how not in ("exited", "stalled"):
        return
    handler = unfinished.handler
    path = handler.path if handler else None
    when = WHEN[unfinished.scene or "first-prompt"]
    if unfinished.how == "exited":
        reason, fix = PI_CRASHED, []
        message = f"Pi exited {when}{f', because of {_doer(facts, handler)}' if handler else ''}"
        message += f": {unfinished.said}" if unfinished.said else "."
    else:
        reason, fix = EXTENSION_HANGS, [Remedy(text=EXTENSION_HANGS.steps[0])]
        message = f"Pi made no progress for 30 s {when}"
        message += f", and waited for {_doer(facts, handler)}." if handler else "."
    yield reason.finding(
        path or "pi",
        message,
        [*fix, turn_off(facts, path) if path else find_culprit()],
        location=source_of(facts, path) if path else None,
        culprits=[culprit_of(facts, path)] if path else [],
    )


@check("startup", observes=(WHOLE_RUN,))
def check_races(facts: InstallFacts) -> Iterator[Finding]:
    for path, race in {race.handler.path: race for race in facts.probe.races}.items():
        is_solpi = facts.is_solpi(path)
        mend = "clear the timer in session_shutdown"
        advice = Remedy(text=f"Update it. Its author should {mend}.")
        yield PI_CRASHED.finding(
            path,
            f"Pi exits if /new, /reload or /resume comes within {race.ms / 1000:g} s of "
            f"{_doer(facts, race.handler)}: a timer then uses the old session's ctx.",
            for_the_author(facts, path, mend)
            or [advice, *([] if is_solpi else [turn_off(facts, path)])],
            # Every release of SoL-Pi has one, so its users can do nothing about it.
            severity="info" if is_solpi else "warning",
            location=source_of(facts, path),
            culprits=[culprit_of(facts, path)],
            about="timer",
        )


def _doer(facts: InstallFacts, handler: Handler) -> str:
    name = name_of(facts, handler.path)
    return f"the {handler.event} handler of {name}" if handler.event else name


def _ended_badly_after_start(facts: InstallFacts) -> bool:
    probe = facts.probe
    if not probe.has_started or not probe.unfinished:
        return False
    return probe.unfinished.how == "stalled" or (
        probe.unfinished.how == "exited" and probe.outcome == "answered"
    )


@check("startup", observes=(WHOLE_RUN,))
def check_runtime_errors(facts: InstallFacts) -> Iterator[Finding]:
    """One finding for each file and event, however many different errors it threw there."""
    alike: dict[tuple[str, str], list[Finding]] = {}
    for error in facts.probe.own_errors:
        path, event = error.handler.path, error.handler.event
        is_solpi = facts.is_solpi(path)
        is_explained = (event == "session_start" and facts.config is None) or (
            facts.flags.no_session and NO_SESSION_ERROR in error.message
        )
        if event and not (is_solpi and is_explained) and not is_told_here(facts, error):
            alike.setdefault((path, event), []).append(_runtime_error(facts, error, event))
    for worst, *others in map(worst_first, alike.values()):
        yield worst.but(evidence=tuple(other.message for other in others))


def _runtime_error(facts: InstallFacts, error: ExtensionError, event: str) -> Finding:
    path = error.handler.path
    severity: Severity | None
    fix: Fix | None
    if not facts.is_solpi(path):
        name, severity = name_of(facts, path), None
        fix = update_or_turn_off(facts, path)
    elif HARMLESS_ERROR in error.message:
        name, severity, fix = "SoL-Pi", "info", "This is known since Pi 0.87, and the run goes on."
    else:
        name, severity, fix = "SoL-Pi", "error", None
    is_later = error.scene not in (None, "start", "first-prompt")
    when = f" {WHEN[error.scene]}" if error.scene and is_later else ""
    return reasons.EXTENSION_RUNTIME_ERROR.finding(
        path,
        f"{name} threw in {event}{when}: {error.message}",
        fix,
        severity=severity,
        culprits=[culprit_of(facts, path)],
        about=event,
        location=located(error.place) or Location(path=path),
    )
