"""A timeline as a table, or as a transcript when it has content."""

from collections.abc import Iterator
from itertools import groupby

from solpi_doctor.render.event_words import outcome_words, short_object
from solpi_doctor.render.session_words import local_time
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.trace import TraceEvent, TraceReport
from solpi_doctor.solpi.activity.event import TOOL_EVENTS
from solpi_doctor.system.text import counted

_DAY = "%Y-%m-%d"


def view(report: TraceReport) -> View:
    if report.session is None:
        return View("Nothing to trace", listing=True)
    shown = counted(report.matched, "event")
    if len(report.events) < report.matched:
        shown = f"the last {len(report.events):,} of {shown}"
    guess = f" (inferred from pid {report.pid})" if report.pid is not None else ""
    headline = f"Session {report.session.id}{guess}, {local_time(report.session.started)}: {shown}"
    sections = []
    days = [(day, list(events)) for day, events in groupby(report.events, _day)]
    for day, events in days:
        title = day if len(days) > 1 or day != local_time(report.session.started, _DAY) else ""
        if report.entries is None:
            rows = [(_time(event), _type(event), _description(event)) for event in events]
            sections.append(Section(title, rows))
        else:
            sections += [_with_content(event, title) for event in events]
    objects = [(traced.integrity, traced.path) for traced in report.objects]
    return View(headline, [*sections, Section("Objects", objects)], listing=True)


def _day(event: TraceEvent) -> str:
    return local_time(event.time, _DAY)


def _time(event: TraceEvent) -> str:
    return local_time(event.time, "%H:%M:%S")


def _type(event: TraceEvent) -> str:
    return f"{event.type} !" if event.failed else event.type


def _description(event: TraceEvent) -> str:
    tool = event.tool if event.type in ("call", "then_run") else None
    model = event.detail if event.type == "request" else None
    subject = " ".join(filter(None, (tool, model, event.tool_call_id)))
    words = (
        f"{subject}:" if subject else "",
        outcome_words(event),
        f"({short_object(event.object)})" if event.object else "",
        event.code,
        "" if event.active else "[branch left]",
        "[inherited]" if event.inherited else "",
    )
    return " ".join(filter(None, words))


def _with_content(event: TraceEvent, day: str) -> Section:
    title = f"{day} {_time(event)}  {_type(event)}  {_description(event)}".lstrip()
    rows = [*_lines("> ", event.arguments), *_lines("| ", event.text)]
    if not rows and event.type not in TOOL_EVENTS:
        return Section("", [(title,)])
    return Section(title, rows or [("|",)], verbatim=True)


def _lines(lead: str, text: str | None) -> Iterator[tuple[str]]:
    for line in text.removesuffix("\n").split("\n") if text else ():
        yield ((lead + line.removesuffix("\r").expandtabs(4)).rstrip(" "),)
