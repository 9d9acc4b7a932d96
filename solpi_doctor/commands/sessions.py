"""`sessions`: what there is to look at, and which Pis are running."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import LOGS
from solpi_doctor.checks.sessions.session_files import LogRead, NoSession
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import Locations, locate
from solpi_doctor.pi.processes import running_pis
from solpi_doctor.pi.sessions.running import likely_sessions
from solpi_doctor.pi.sessions.store import find_sessions
from solpi_doctor.pi.target import Target
from solpi_doctor.report.session_summary import count_errors, mechanism_counts
from solpi_doctor.report.sessions import ListedSession, Process, SessionsReport
from solpi_doctor.solpi.activity.summary import SessionActivity, read_activity
from solpi_doctor.system.files import is_same_place
from solpi_doctor.system.parallel import in_processes, map_in_processes

__all__ = ["sessions"]


def sessions(
    target: Target,
    *,
    session: str | None = None,
    all_projects: bool = False,
    limit: int = 20,
    offset: int = 0,
    only_errors: bool = False,
    model: str | None = None,
) -> SessionsReport:
    """The last active first. `model` is any part of `provider/model`, in any letter case."""
    locations = locate(target)
    logs = find_sessions(locations, session, all_projects=all_projects)
    read = partial(read_activity, agent_dir=locations.agent_dir)
    if only_errors or model:
        with in_processes(read, logs) as activities:
            matching = _matching(activities, only_errors, model or "")
            page = list(islice(matching, offset, offset + limit + 1))
        page, has_more = page[:limit], len(page) > limit
    else:
        page = map_in_processes(read, logs[offset : offset + limit])
        has_more = len(logs) > offset + limit
    absent = None if logs else NoSession(locations, session, all_projects)
    logs_read = (LogRead(activity.session, activity.damage) for activity in page)
    return SessionsReport(
        findings=tuple(diagnose(absent, *logs_read, CommandTarget(locations), policy=LOGS)),
        all_projects=all_projects,
        total=len(logs),
        next_offset=offset + limit if has_more else None,
        sessions=tuple(
            ListedSession.of(activity, mechanisms=mechanism_counts(activity)) for activity in page
        ),
        processes=tuple(_processes(locations, all_projects)),
    )


def _matching(
    activities: Iterable[SessionActivity], only_errors: bool, model: str
) -> Iterator[SessionActivity]:
    for activity in activities:
        models = [tally.detail.lower() for tally in activity.select("request")] or [""]
        has_errors = count_errors(activity) > 0 or activity.damage.has_gaps
        if any(model.lower() in used for used in models) and (has_errors or not only_errors):
            yield activity


def _processes(locations: Locations, all_projects: bool) -> Iterator[Process]:
    running = [
        pi for pi in running_pis() if all_projects or is_same_place(pi.cwd, locations.project)
    ]
    likely = likely_sessions(running, locations)
    for process in running:
        log = likely[process.pid]
        yield Process(pid=process.pid, cwd=process.cwd, session=log.id if log else None)
