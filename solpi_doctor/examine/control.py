"""No blame without a control: a failure at Pi's start counts only if it happens for real too."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from solpi_doctor.examine.install_files import InstallFiles
from solpi_doctor.install.probe import ExtensionError, Handler, Probe, Suspicion
from solpi_doctor.stage.control import Control
from solpi_doctor.stage.day import DayPlan
from solpi_doctor.stage.journal import Entry
from solpi_doctor.stage.live import Plan, Run, route_of, staged_run
from solpi_doctor.stage.record import PROBE_EXTENSION
from solpi_doctor.stage.refusals import lack_in_control

_MOST_STARTS = 3
_LONGEST_IDLE_SECONDS = 10.0


class _Seen(NamedTuple):
    """What the control showed."""

    probe: Probe
    journal: list[Entry]


def controlled(files: InstallFiles, run: Run) -> Probe:
    """The run's probe, with a suspicion for each failure that the control does not bear out."""
    probe = run.probe
    at_start = _failures(probe) if probe.day and not _ran_no_extension(run) else ()
    failures = [failure for failure in at_start if _needs_control(files, failure)]
    if not failures:
        return probe
    seen = _control(files, run, failures)
    verdicts = {failure: _suspicion(failure, seen) for failure in failures}
    proved = {_file(failure.handler) for failure, verdict in verdicts.items() if verdict is None}
    suspicions = (one for one in verdicts.values() if one and _file(one.handler) not in proved)
    probe = probe.but(suspicions=tuple(suspicions))
    errors = (_in_real_words(error, probe, seen.probe) for error in probe.errors)
    return _without_suspects_ending(probe.but(errors=tuple(dict.fromkeys(errors))))


def _ran_no_extension(run: Run) -> bool:
    return not run.probe.errors and set(run.imports) <= {os.path.realpath(PROBE_EXTENSION)}


def _failures(probe: Probe, *, is_control: bool = False) -> Iterator[Suspicion]:
    """Each as a suspicion that has not been tried. A syntax error is the same everywhere."""
    for error in probe.errors:
        if error.scene == "start" or not (error.scene or error.place):
            yield Suspicion(handler=error.handler, how="threw", said=error.message)
    ended = probe.unfinished
    if not ended or not (is_control or ended.scene == "start"):
        return
    has_load_error = any(error.handler.event is None for error in probe.errors)
    if ended.how == "exited" and (ended.handler or not has_load_error):
        yield Suspicion(handler=ended.handler, how="exited", said=ended.said)
    elif ended.how in ("stalled", "timeout"):
        yield Suspicion(handler=ended.handler, how="hung")


def _needs_control(files: InstallFiles, failure: Suspicion) -> bool:
    """SoL-Pi throws on a broken config, and the real file has already been read."""
    facts, handler = files.facts, failure.handler
    is_solpis_start = handler and handler.event == "session_start" and facts.is_solpi(handler.path)
    return not (is_solpis_start and facts.config is None)


def _without_suspects_ending(probe: Probe) -> Probe:
    """If only a suspect can have ended the run, no check may take that for a fault."""
    ended = probe.unfinished
    if any(error.handler.event is None for error in probe.own_errors):
        return probe
    if any(suspicion.stops_pi for suspicion in probe.suspicions):
        why = "Pi did not start on the stage, which may be the stage's doing"
        return probe.but(outcome="stage", why=why, culprit=None, unfinished=None)
    if ended and ended.handler and ended.handler.path in probe.suspects:
        probe = probe.but(unfinished=ended.but(stage_lacks="a sound start"))
        return probe.but(outcome="stage", culprit=None) if probe.failed_to_start else probe
    return probe


def _control(files: InstallFiles, run: Run, failures: Sequence[Suspicion]) -> _Seen:
    """An extension that ends the control ahead of one that failed is left out of the next."""
    assert run.stage and run.record
    times = run.record.times
    has_exited = any(failure.how == "exited" for failure in failures)
    control = Control(
        extensions=_loaded(files, run),
        is_trusted=files.host.trust.headless and run.probe.trusted is not False,
        idle_seconds=has_exited * min(times["ended"] - times["launched"], _LONGEST_IDLE_SECONDS),
        compiled=run.stage.temp / "jiti",
    )
    accused = {_file(failure.handler) for failure in failures}
    for _ in range(_MOST_STARTS):
        seen = _start(files, control)
        ended = seen.probe.unfinished
        other = _file(ended.handler) if ended and ended.how != "timeout" else None
        is_settled = all(_got_past(one, seen) or _is_repeated(one, seen) for one in failures)
        if not other or other in accused or is_settled:
            break
        kept = (path for path in control.extensions if os.path.realpath(path) != other)
        control = replace(control, extensions=tuple(kept))
    return seen


def _loaded(files: InstallFiles, run: Run) -> tuple[str, ...]:
    """Only what the staged Pi began to load, so the control runs no code that trust kept back."""
    probe = run.probe
    named = [extension.path for extension in probe.extensions or () if not extension.builtin]
    named += [error.handler.path for error in probe.errors if error.handler.event is None]
    foreseen = (
        extension.path
        for extension in files.facts.inventory.loading
        if extension.path in named or extension.real_path in run.imports
    )
    return tuple(dict.fromkeys((*foreseen, *named)))


def _start(files: InstallFiles, control: Control) -> _Seen:
    plan = Plan(
        target=files.setup.target,
        inventory=files.facts.inventory,
        route=route_of(files.facts.config),
        day=lambda *_: DayPlan("start"),
        control=control,
    )
    with staged_run(files.host, files.facts.toolchain, plan) as run:
        return _Seen(run.probe, run.record.journal.entries if run.record else [])


def _suspicion(failure: Suspicion, seen: _Seen) -> Suspicion | None:
    """None when the control bears the failure out."""
    control, path = seen.probe, _file(failure.handler)
    is_repeated = _is_repeated(failure, seen)
    if not is_repeated and _got_past(failure, seen):
        return failure.but(control="passed")
    lack = lack_in_control(_until(failure, seen.journal), path, failure.said)
    if is_repeated and (not lack or _is_conflict(failure, control)):
        return None
    has_failed = path in (_file(other.handler) for other in _failures(control, is_control=True))
    if lack and (is_repeated or has_failed):
        return failure.but(control="lacked", why=lack)
    why = control.why if control.outcome == "no-stage" else "Pi did not get that far"
    return failure.but(control="not-run", why=why)


def _until(failure: Suspicion, journal: list[Entry]) -> list[Entry]:
    """What is refused after a failure is no excuse for it."""

    def is_earlier(entry: Entry) -> bool:
        if failure.how != "threw" or not failure.handler:
            return bool(entry["type"] != "crash")
        if not failure.handler.event:
            return bool(entry["type"] != "loaded")
        thrower = Handler(path=str(entry.get("extensionPath")), event=entry.get("event"))
        return entry["type"] != "error" or thrower != failure.handler

    return list(takewhile(is_earlier, journal))


def _is_repeated(failure: Suspicion, seen: _Seen) -> bool:
    ended = seen.probe.unfinished
    # Who is running when --timeout runs out is a matter of chance.
    is_by_chance = ended is not None and ended.how == "timeout"
    return any(
        failure.handler == other.handler
        if failure.how == "threw"
        else is_by_chance or _file(failure.handler) in (None, _file(other.handler))
        for other in _failures(seen.probe, is_control=True)
        if other.how == failure.how
    )


def _is_conflict(failure: Suspicion, control: Probe) -> bool:
    """Both extensions loaded, so whatever they went without did not stop them."""
    return any(error.conflict_with for error in control.errors if error.handler == failure.handler)


def _got_past(failure: Suspicion, seen: _Seen) -> bool:
    control, handler = seen.probe, failure.handler
    if handler and handler.event:
        left = (entry for entry in seen.journal if entry["type"] == "leave")
        if not any((one["path"], one["event"]) == (handler.path, handler.event) for one in left):
            return False
    loaded = {os.path.realpath(extension.path) for extension in control.extensions or ()}
    is_over = failure.how == "threw" or control.has_started
    return is_over and _file(handler) in (None, *loaded)


def _in_real_words(error: ExtensionError, probe: Probe, control: Probe) -> ExtensionError:
    """The stage may have tripped the extension before its real fault could."""
    if error not in probe.own_errors or error.conflict_with or error.scene not in (None, "start"):
        return error
    real = [other for other in control.errors if other.handler == error.handler]
    staged = {other.message for other in probe.errors if other.handler == error.handler}
    return real[0] if real and real[0].message not in staged else error


def _file(handler: Handler | None) -> str | None:
    return os.path.realpath(handler.path) if handler else None
