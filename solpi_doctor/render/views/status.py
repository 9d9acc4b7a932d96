"""The four mechanisms, and what each did."""

from collections.abc import Iterator, Mapping

from solpi_doctor.catalogue.reasons.inputs import NO_SESSION
from solpi_doctor.render.install_words import ANSWERS, MECHANISM_NAMES, mechanism_table
from solpi_doctor.render.session_words import local_time, size
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.views.bill import bill_sections
from solpi_doctor.render.views.savings import savings_sections
from solpi_doctor.report.outcomes import MEANINGS
from solpi_doctor.report.session_summary import SessionSummary
from solpi_doctor.report.status import StatusReport
from solpi_doctor.solpi.activity.outcome import EventType
from solpi_doctor.system.text import counted

Counts = Mapping[str, int]


def view(report: StatusReport) -> View:
    states = {} if report.without_solpi else report.mechanisms
    table = _known_columns(mechanism_table(states, with_ran=True))
    session = report.session
    if session is None:
        is_waiting = any(
            found.code == NO_SESSION.code for found in report.findings if found.severity == "info"
        )
        return View("No session to report on", [table], lists_info=is_waiting)
    archive = "checked" if report.archive_checked else "not checked; see `solpi-doctor evidence`"
    return View(
        f"Session {session.id}",
        [
            table,
            work_section("In this session", report),
            *bill_sections(report.usage, session.models),
            *(savings_sections(report) if states else ()),
            Section("Session", [*_facts(session), *([("Archive", archive)] if states else [])]),
        ],
    )


def _known_columns(table: Section) -> Section:
    columns = zip(table.headers, *table.rows, strict=True)
    known = [column for column in columns if set(column[1:]) - {ANSWERS[None], "-"}]
    headers, *rows = zip(*known, strict=True) if known[1:] else [()]
    return Section(table.title, rows, headers)


def news_view(report: StatusReport) -> View:
    """For `--follow`, after its first report."""
    assert report.session
    time = local_time(report.session.updated, "%H:%M:%S")
    lead = "session" if report.findings else "now following session"
    return View(f"{time}, {lead} {report.session.id}", listing=not report.findings)


def work_section(title: str, report: StatusReport) -> Section:
    rows = [
        (MECHANISM_NAMES[key], _WORK[key](mechanism.counts))
        for key, mechanism in report.mechanisms.items()
        if not report.without_solpi
    ]
    return Section(title, rows)


def _facts(session: SessionSummary) -> Iterator[tuple[str, str]]:
    times = dict.fromkeys(local_time(time) for time in (session.started, session.updated) if time)
    yield "Time", " to ".join(times) or "unknown"
    work = f"{counted(session.requests, 'request')}, {counted(session.tool_calls, 'tool call')}"
    yield "Work", f"{work}, {counted(session.errors, 'error')}"
    if session.cwd:
        yield "Project", session.cwd
    yield "Log", session.path
    if session.parent:
        yield "Fork of", session.parent


def _present(counts: Counts, labels: Mapping[str, str]) -> str:
    return ", ".join(f"{counts[key]:,} {label}" for key, label in labels.items() if counts[key])


def _outcomes(counts: Counts, event_type: EventType) -> str:
    return _present(counts, {key: meaning.label for key, meaning in MEANINGS[event_type].items()})


def _fusion(counts: Counts) -> str:
    calls = counted(counts["calls"], "edit or write", "edits and writes")
    own = f"{calls}: {_outcomes(counts, 'then_run')}" if counts["calls"] else "no edit or write"
    if counts["plain_failed"]:
        own += f", of which {counts['plain_failed']:,} failed"
    other = counted(counts["other_tool"], "file change")
    return f"{own}; {other} by another tool" if counts["other_tool"] else own


def _packing(counts: Counts) -> str:
    if not counts["eligible"]:
        return "no output was eligible (over 10,240 bytes, and no error)"
    eligible = counted(counts["eligible"], "output")
    if not counts["archived"]:
        return f"{eligible} eligible, none in a ledger"
    labels = {"archived": "archived", "packed": "packed", "unrecallable": "not recallable"}
    return (
        f"{eligible} eligible: {_present(counts, labels)}; {counted(counts['recalled'], 'recall')}"
        f"; {size(counts['bytes_kept_out'])} kept out of requests"
    )


def _reducer(counts: Counts) -> str:
    outcomes = _outcomes(counts, "reducer")
    if not counts["candidates"] and not counts["passed_over"]:
        return "no long output of a listed build or test command"
    removed = f"; {size(counts['bytes_removed'])} removed" if counts["applied"] else ""
    return f"{counted(counts['candidates'], 'candidate')}; {outcomes}{removed}"


def _compaction(counts: Counts) -> str:
    labels = {
        "compactions": "compacted",
        "skipped": "skipped",
        "failed": "failed",
        "not_resumed": "not resumed",
    }
    boundaries = counted(counts["boundaries"], "boundary", "boundaries")
    own = ": ".join(filter(None, (boundaries, _present(counts, labels))))
    others = {
        "planned_aborts": "planned abort",
        "other_aborts": "other abort",
        "other_compactions": "other compaction",
    }
    rest = (counted(counts[key], noun) for key, noun in others.items() if counts[key])
    return "; ".join((own if counts["boundaries"] else "no plan step was completed", *rest))


_WORK = {
    "actionFusion": _fusion,
    "observationPack": _packing,
    "evidencePreservingReducer": _reducer,
    "onlineContextCompact": _compaction,
}
