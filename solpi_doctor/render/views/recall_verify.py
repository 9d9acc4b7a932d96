"""What `recall-verify` shows besides its findings."""

from collections import Counter
from collections.abc import Sequence

from solpi_doctor.render.view import Section, View
from solpi_doctor.report.archive import ArchivedObject, ObjectTotal, RecallVerifyReport
from solpi_doctor.system.text import counted

MOST_ROWS = 30

_KINDS = {"observation": "observations", "reducer": "reducer archives"}
_VERDICTS = ("verified", "unverified", "failed")
_SHORT_ID = 16
# The first 8 characters of a session's id are only the minute in which it began.
_SHORT_SESSION = 13


def view(report: RecallVerifyReport) -> View:
    if not report.objects:
        return View("Nothing was verified")
    if report.scope == "ids":
        by_id = sorted(report.objects, key=lambda copy: copy.id)
        return View(tally(report.totals), list(map(_details, by_id)))
    searched = report.sessions_searched
    headline = tally(report.totals, f" in {counted(searched, 'session')}" if searched else "")
    return View(headline, [_by_kind(report.totals), _listed(report.objects)])


def tally(totals: Sequence[ObjectTotal], where: str = "") -> str:
    counts: Counter[str] = Counter()
    for total in totals:
        counts[total.integrity] += total.objects
    objects = counted(counts.total(), "object")
    if len(counts) == 1:
        return f"{objects} {next(iter(counts))}{where}"
    worst_first = (verdict for verdict in reversed(_VERDICTS) if verdict in counts)
    return f"{objects}{where}: " + ", ".join(
        f"{counts[verdict]:,} {verdict}" for verdict in worst_first
    )


def short_id(copy: ArchivedObject) -> str:
    """An observation's id is searched for in logs, so it stays whole."""
    return copy.id if copy.kind == "observation" else copy.id[:_SHORT_ID]


def _details(copy: ArchivedObject) -> Section:
    rows: list[tuple[str, str]] = [("integrity", copy.integrity)]
    if copy.sha256:
        counts = f"{copy.bytes} bytes, {copy.chars} UTF-16 characters, {copy.lines} lines"
        rows.append(("agrees with", _agreeing(copy)))
        if copy.disagreeing:
            rows.append(("differs from", ", ".join(copy.disagreeing)))
        rows += [("sha256", copy.sha256), ("size", counts)]
    if copy.session:
        rows.append(("session", copy.session))
    if cited := copy.cited_by:
        call = " ".join(filter(None, (cited.tool, cited.tool_call_id)))
        place = f"entry {cited.entry}, line {cited.line}" if cited.entry else "the ledger"
        rows.append(("cited by", f"{place} ({call})" if call else place))
    return Section(copy.id, [*rows, ("path", copy.path)])


def _agreeing(copy: ArchivedObject) -> str:
    return ", ".join(name for name in copy.witnesses if name not in copy.disagreeing) or "-"


def _by_kind(totals: Sequence[ObjectTotal]) -> Section:
    counts: Counter[tuple[str, str]] = Counter()
    sizes: Counter[str] = Counter()
    for total in totals:
        counts[total.kind, total.integrity] = total.objects
        sizes[total.kind] += total.bytes
    rows = [
        (name, *(f"{counts[kind, verdict]:,}" for verdict in _VERDICTS), f"{sizes[kind]:,}")
        for kind, name in _KINDS.items()
        if kind in sizes
    ]
    return Section("", rows, ("", *_VERDICTS, "bytes read"))


def _listed(objects: Sequence[ArchivedObject]) -> Section:
    title = "Objects"
    shown = sorted(objects, key=lambda copy: (-_VERDICTS.index(copy.integrity), copy.path))
    if len(shown) > MOST_ROWS:
        shown = [copy for copy in shown if copy.integrity != "verified"]
        title = "Objects that are not verified"
    if len(shown) > MOST_ROWS:
        title += f" (the first {MOST_ROWS} of {len(shown):,}; --json has all)"
    rows = [
        (short_id(copy), (copy.session or "-")[:_SHORT_SESSION], copy.integrity, _agreeing(copy))
        for copy in shown[:MOST_ROWS]
    ]
    return Section(title, rows, ("id", "session", "integrity", "agrees with"))
