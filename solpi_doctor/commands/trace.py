"""`trace`: one session's timeline, or one piece of evidence followed through it."""

import json
from collections.abc import Collection, Iterator, Sequence

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import LOGS
from solpi_doctor.checks.sessions.session_files import (
    LogRead,
    NoSession,
    not_in_sessions,
)
from solpi_doctor.commands.trace_selection import EventFilter, chosen_logs
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import locate
from solpi_doctor.pi.sessions.log import Entry, JsonLines
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.pi.target import Target
from solpi_doctor.report.outcomes import is_failure, meaning_of, severity_of
from solpi_doctor.report.session_summary import SessionSummary
from solpi_doctor.report.trace import TracedObject, TraceEvent, TraceReport
from solpi_doctor.solpi.activity.content import contents
from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.related import related_events
from solpi_doctor.solpi.activity.summary import summarise
from solpi_doctor.solpi.activity.timeline import Timeline, read_timeline
from solpi_doctor.solpi.archive.selection import Selection
from solpi_doctor.solpi.archive.source_verification import verify_source
from solpi_doctor.solpi.archive.sources import sources_of

__all__ = ["trace"]


def trace(
    target: Target,
    evidence: str | None = None,
    *,
    session: str | None = None,
    pid: int | None = None,
    all_projects: bool = False,
    types: Collection[str] = (),
    search: str | None = None,
    limit: int | None = None,
    content: bool = False,
) -> TraceReport:
    """`evidence` is the id of a tool call, an object or an entry. `limit` keeps the last events."""
    wanted = EventFilter.of(types, search, limit)
    locations = locate(target)
    logs, evidence = chosen_logs(locations, evidence, session, pid, all_projects)
    if not logs:
        absent = NoSession(locations, session, all_projects, pid)
        findings = diagnose(absent, CommandTarget(locations), policy=LOGS)
        return TraceReport(findings=tuple(findings), pid=pid)
    for log in logs:
        timeline = read_timeline(log, locations.agent_dir)
        events = timeline.events if evidence is None else related_events(timeline.events, evidence)
        if events or evidence is None:
            report = _report(timeline, events, wanted, content)
            objects = () if evidence is None else tuple(_objects(log, locations.agent_dir, events))
            return report.but(pid=pid, objects=objects)
    return TraceReport(findings=(not_in_sessions(evidence or "", len(logs)),), pid=pid)


def _report(
    timeline: Timeline, events: list[Event], wanted: EventFilter, content: bool
) -> TraceReport:
    activity = summarise(timeline)
    matched = wanted.apply(events, activity)
    shown = matched[-wanted.limit :] if wanted.limit else matched
    damage, entries = timeline.damage, None
    if content:
        is_whole = events is timeline.events and wanted == EventFilter()
        lines = JsonLines(timeline.session.path)
        entries = tuple(_entries(lines, None if is_whole else shown))
        # The timeline skips the fields that it does not need, however deep they are.
        damage = damage.but(too_deep=lines.damage().too_deep)
    read = LogRead(timeline.session, damage, not timeline.events, timeline.ledger_damage)
    return TraceReport(
        findings=tuple(diagnose(read, policy=LOGS)),
        session=SessionSummary.of(activity),
        matched=len(matched),
        events=tuple(_listed(timeline, shown, content)),
        entries=entries,
    )


def _listed(timeline: Timeline, events: Sequence[Event], content: bool) -> Iterator[TraceEvent]:
    session = timeline.session
    texts = {event: text for event, *text in contents(session.path, events)} if content else {}
    forked = session.started if session.parent else None
    for event, follows in zip(events, _predecessors(timeline, events), strict=True):
        reason = meaning_of(event).reason
        arguments, text = texts.get(event, (None, None))
        yield TraceEvent(
            type=event.type,
            outcome=event.outcome,
            detail=event.detail,
            error=event.error,
            code=reason.code if reason else None,
            severity=severity_of(event),
            failed=is_failure(event),
            resolved=event.is_resolved,
            time=event.at.time,
            line=event.at.line,
            entry=event.at.entry,
            follows=follows,
            active=timeline.tree.is_active(event.at.node),
            inherited=bool(forked and event.at.time and event.at.time < forked),
            tool=event.call.tool if event.call else None,
            tool_call_id=event.call.id if event.call else None,
            object=event.object,
            numbers=event.numbers,
            arguments=arguments,
            text=text,
        )


def _predecessors(timeline: Timeline, events: Sequence[Event]) -> Iterator[int | None]:
    latest: list[int | None] = [None]
    for index, event in enumerate(events):
        for node in range(len(latest), event.at.node + 1):
            latest.append(latest[timeline.tree.parents[node]])
        yield latest[event.at.node]
        latest[event.at.node] = index


def _entries(lines: JsonLines, events: Sequence[Event] | None) -> Iterator[Entry]:
    wanted = {event.at.line for event in events or ()}
    wanted |= {event.call.at.line for event in events or () if event.call}
    for line, entry in lines:
        if events is None or line in wanted:
            # 1e999 parses to infinity, which JSON cannot write.
            yield json.loads(json.dumps(entry), parse_constant=lambda _: None)


def _objects(log: SessionFile, agent_dir: str, events: Sequence[Event]) -> Iterator[TracedObject]:
    if ids := [event.object for event in events if event.object]:
        for source in sources_of(log, agent_dir):
            for facts in verify_source(source, Selection(ids)).objects:
                yield TracedObject(id=facts.id, path=facts.path, integrity=facts.integrity)
