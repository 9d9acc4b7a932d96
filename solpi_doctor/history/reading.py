"""Reading the recent history, within a bound on bytes."""

import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta

from solpi_doctor.history.cache_hits import cache_misses
from solpi_doctor.history.commands import unknown_commands
from solpi_doctor.history.crashes import read_crashes, unrecorded
from solpi_doctor.history.facts import Changed, History, Loop, Resume, Unread
from solpi_doctor.history.loops import loops
from solpi_doctor.history.owners import Owners
from solpi_doctor.history.providers import read_provider
from solpi_doctor.history.requests import failing_requests
from solpi_doctor.history.resuming import can_be_judged, judge_resume, refusals_at_end
from solpi_doctor.history.steps import MOST_STEPS, LogSteps, Step, changed_at, read_steps
from solpi_doctor.history.tools import failing_tools
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.merged_settings import merged
from solpi_doctor.pi.model_files import AUTH, MCP, MODELS
from solpi_doctor.pi.sessions.entry_fields import as_count, spelled
from solpi_doctor.pi.sessions.store import SessionFile, find_sessions, session_at, sessions_folder
from solpi_doctor.pi.sessions.watch import state_of
from solpi_doctor.pi.target import HistoryScope
from solpi_doctor.pi.versions import RECORDS_CRASHES, at_least
from solpi_doctor.system.files import is_within
from solpi_doctor.system.limits import MIB

RECENT = timedelta(days=7)
# The latest log is read whole up to this size, and its end beyond it.
LARGEST_JUDGED = 64 * MIB
# Of all logs together.
_ENOUGH_BYTES = 8 * MIB
_MOST_LOGS = 100
_END_OF_A_CRASHED_LOG = MIB


def read_history(host: Host, inventory: Inventory, scope: HistoryScope) -> History:
    locations = host.locations
    found = find_sessions(locations, scope.session, all_projects=scope.all_projects)
    # From a midnight, so that two runs give the same report.
    today = datetime.now(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
    week = since = scope.since or ("" if scope.session else spelled(today - RECENT))
    if scope.of_any_age and found and (found[0].updated or "") < week:
        found, since = found[:1], ""
    logs, since = _read_logs([log for log in found if (log.updated or "") >= since], since)
    is_ours = not (scope.session and found) or is_within(found[0].path, sessions_folder(locations))
    pi_folder = host.pi.package_dir if host.pi else None
    owners = Owners(inventory if is_ours else Inventory(unread=()), pi_folder)
    steps = _in_order_of_time(logs, since)
    crashes, unread = ([], []) if scope.session else read_crashes(locations, week, owners, _end_of)
    if is_ours and not at_least(host.pi.version if host.pi else None, RECORDS_CRASHES):
        crashes += unrecorded(logs, steps, owners)
    history = History(
        since=since,
        sessions=len(logs),
        requests=sum(step.kind == "reply" for step in steps),
        is_of_this_machine=is_ours,
        crashes=tuple(crashes),
        failing_requests=tuple(
            failing.but(here=read_provider(host, failing.provider, failing.model, owners))
            if is_ours
            else failing
            for failing in failing_requests(steps, owners)
        ),
        failing_tools=tuple(failing_tools(steps, owners)),
        unknown_commands=tuple(unknown_commands(steps, owners)),
        loops=tuple(
            _with_window(loop, host, owners) if is_ours else loop
            for loop in loops(logs, since, owners)
        ),
        cache_misses=tuple(cache_misses(logs, since)),
        resumes=tuple(_resumes(logs, owners)),
        unread=(*unread, *_unread(logs)),
    )
    failures = (crashes, history.failing_requests, history.failing_tools, history.loops)
    if is_ours and (any(failures) or history.cache_misses or history.unknown_commands):
        return history.but(changes=tuple(_changes(host, inventory, owners)))
    return history


def _read_logs(latest_first: Sequence[SessionFile], since: str) -> tuple[list[LogSteps], str]:
    """Also the time from which all was read. A success that was not read could make a streak."""
    logs: list[LogSteps] = []
    room = _ENOUGH_BYTES
    for session in latest_first:
        if room <= 0 or len(logs) == _MOST_LOGS:
            return logs, max(since, session.updated or "")
        size = _size(session.path)
        is_judged = not logs and size <= LARGEST_JUDGED
        log = read_steps(session, 0 if is_judged else max(0, size - room))
        logs.append(log)
        room -= size
        if log.steps and not log.is_whole:
            since = max(since, log.steps[0].at)
    return logs, since


def _size(path: str) -> int:
    state = state_of(path)
    return state.size if state else 0


def _end_of(path: str) -> Sequence[Step]:
    if not path.isprintable():
        return ()
    return read_steps(session_at(path), max(0, _size(path) - _END_OF_A_CRASHED_LOG)).steps


def _in_order_of_time(latest_first: Sequence[LogSteps], since: str) -> list[Step]:
    """A fork begins with copies of another log's entries."""
    unique = {
        (step.at, step.id or step.line, step.kind): step
        for log in reversed(latest_first)
        for step in log.steps
        if step.at >= since
    }
    return sorted(unique.values(), key=lambda step: step.at)


def _with_window(loop: Loop, host: Host, owners: Owners) -> Loop:
    if loop.kind != "compaction":
        return loop
    provider, _, model = loop.name.partition("/")
    settings = merged(host.files_in_effect)
    return loop.but(
        context_window=read_provider(host, provider, model, owners).context_window,
        reserved_tokens=as_count(value_at(settings, "compaction", "reserveTokens")) or None,
    )


def _resumes(logs: Sequence[LogSteps], owners: Owners) -> Iterator[Resume]:
    """The latest session, and each earlier one that was left with its requests refused."""
    for log in filter(can_be_judged, logs):
        if log is logs[0]:
            yield judge_resume(log, owners)
        elif refusals_at_end(log.steps) and (resume := judge_resume(log, owners)).faults:
            yield resume.but(is_latest=False)


def _unread(logs: Sequence[LogSteps]) -> Iterator[Unread]:
    if logs and not logs[0].is_whole:
        why = f"it has over {LARGEST_JUDGED // MIB} MiB or {MOST_STEPS:,} entries"
        yield Unread(path=logs[0].session.path, why=why, is_too_large=True)
    for log in logs:
        if log.damage and log.damage.unreadable:
            yield Unread(path=log.session.path, why=log.damage.unreadable)
        elif log.damage and log.damage.has_gaps and log.has_start:
            yield Unread(path=log.session.path, why="some of its lines cannot be parsed")


def _changes(host: Host, inventory: Inventory, owners: Owners) -> Iterator[Changed]:
    for extension in inventory.loading:
        yield Changed(kind="extension", path=extension.path, at=owners.changed_at(extension))
    if host.pi and host.pi.package_dir:
        at = changed_at(os.path.join(host.pi.package_dir, "package.json"))
        yield Changed(kind="pi", path=host.pi.path, at=at)
    locations = host.locations
    files = [os.path.join(locations.agent_dir, name) for name in (AUTH, MODELS, MCP)]
    files += [
        os.path.join(locations.project_dir, MCP),
        *(file.path for file in host.files.values()),
    ]
    yield from (
        Changed(kind="file", path=path, at=at) for path in files if (at := changed_at(path))
    )
