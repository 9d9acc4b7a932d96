"""The hits, by session."""

from itertools import groupby

from solpi_doctor.render.event_words import short_object
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.search import Hit, SearchReport
from solpi_doctor.system.text import counted


def view(report: SearchReport) -> View:
    hits = counted(len(report.hits), "hit") if report.hits else "No hit"
    if report.truncated:
        headline = f"The first {hits}. For more, raise --limit"
    else:
        headline = f"{hits} in {counted(report.sessions_searched, 'session')}"
    sections = [
        Section(f"Session {session}", [row for hit in own for row in _rows(hit)], verbatim=True)
        for session, own in groupby(report.hits, key=lambda hit: hit.session)
    ]
    return View(headline, sections, listing=True)


def _rows(hit: Hit) -> tuple[tuple[str], ...]:
    source = f"{hit.source} {short_object(hit.object)}" if hit.object else hit.source
    entry = f"entry {hit.entry}, line {hit.line}" if hit.line else "no entry names it"
    return (f"{source} ({entry})",), (f"  {hit.excerpt}",)
