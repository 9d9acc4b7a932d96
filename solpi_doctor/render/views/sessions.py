"""One row for each session, and for each running Pi."""

from solpi_doctor.render.session_words import local_time
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.sessions import ListedSession, SessionsReport
from solpi_doctor.solpi.activity.outcome import COMMAND_RAN
from solpi_doctor.system.text import counted

_HEADERS = ("Session", "Last active", "Fused", "Pack", "Reduce", "OCC", "Errors", "Model")
# A session's id opens with the millisecond of its start.
_TIME_PREFIX = 13


def view(report: SessionsReport) -> View:
    prefixes = [listed.id[:_TIME_PREFIX] for listed in report.sessions]
    length = _TIME_PREFIX if len(set(prefixes)) == len(prefixes) else None
    sections: list[tuple[str, list[tuple[str, ...]]]] = []
    for listed in report.sessions:
        title = (listed.cwd or "unknown project") if report.all_projects else ""
        if not sections or sections[-1][0] != title:
            sections.append((title, []))
        sections[-1][1].append(_row(listed, length))
    running = [
        (str(pi.pid), (pi.session or "none yet")[:length], pi.cwd) for pi in report.processes
    ]
    headline = f"{len(report.sessions):,} of {counted(report.total, 'session')}, last active first"
    if report.next_offset is not None:
        headline += f". More: --offset {report.next_offset}"
    return View(
        headline if report.total else "No sessions",
        [
            *(Section(title, rows, _HEADERS, verbatim=True) for title, rows in sections),
            Section("Running now (the session is inferred)", running, ("Pid", "Session", "Folder")),
        ],
        listing=True,
    )


def _row(listed: ListedSession, id_length: int | None) -> tuple[str, ...]:
    counts = (
        sum(listed.mechanisms["actionFusion"][outcome] for outcome in COMMAND_RAN),
        listed.mechanisms["observationPack"]["packed"],
        listed.mechanisms["evidencePreservingReducer"]["applied"],
        listed.mechanisms["onlineContextCompact"]["compactions"],
        listed.errors,
    )
    model = (listed.model or "-").rpartition("/")[2]
    return (listed.id[:id_length], local_time(listed.updated), *map(str, counts), model)
