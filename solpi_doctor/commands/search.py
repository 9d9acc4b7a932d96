"""`search`: full text over transcripts and archived objects."""

from collections.abc import Iterator
from functools import partial

from solpi_doctor.checks.archive.unsearched import Unsearched
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import ARCHIVE
from solpi_doctor.checks.sessions.session_files import NoSession
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import locate
from solpi_doctor.pi.sessions.store import SessionFile, find_sessions
from solpi_doctor.pi.target import Target
from solpi_doctor.report.search import Hit, SearchReport
from solpi_doctor.solpi.activity.event_list import whole_session
from solpi_doctor.solpi.activity.timeline import read_timeline
from solpi_doctor.solpi.search import Occurrence, search_session
from solpi_doctor.system.needle import Needle
from solpi_doctor.system.parallel import in_processes

__all__ = ["search"]


def search(
    target: Target,
    text: str,
    *,
    session: str | None = None,
    all_projects: bool = False,
    limit: int = 50,
) -> SearchReport:
    """Hits for literal `text` in any letter case, from the last active session back."""
    needle, locations = Needle(text), locate(target)
    logs = find_sessions(locations, session, all_projects=all_projects)
    absent = None if logs else NoSession(locations, session, all_projects)
    hits: list[Hit] = []
    problems, damage, searched = [], [], 0
    work = partial(search_session, agent_dir=locations.agent_dir, needle=needle, limit=limit + 1)
    with in_processes(work, logs) as searches:
        for found in searches:
            searched += 1
            hits += _hits(found.session, found.matches)
            damage.append(found.damage)
            problems += found.problems
            if len(hits) > limit:
                break
    findings = diagnose(
        absent, *damage, Unsearched(problems), CommandTarget(locations), policy=ARCHIVE
    )
    return SearchReport(
        findings=tuple(findings),
        sessions_searched=searched,
        truncated=len(hits) > limit,
        hits=tuple(hits[:limit]),
    )


def _hits(session: SessionFile, matches: list[Occurrence]) -> Iterator[Hit]:
    has_objects = any(match.object for match in matches)
    events = read_timeline(session, folding=whole_session).events if has_objects else []
    makers = {event.object: event.at for event in reversed(events) if event.type != "recall"}
    for match in matches:
        if match.object and (at := makers.get(match.object)):
            match = match._replace(entry=at.entry, line=at.line, time=at.time)
        yield Hit(session=session.id, **match._asdict())
