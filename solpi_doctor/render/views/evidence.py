"""What `evidence` shows besides its findings."""

from solpi_doctor.pi.actions import CommandTarget, RunDoctor
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.views.recall_verify import MOST_ROWS, short_id, tally
from solpi_doctor.report.archive import ArchivedObject, EvidenceReport, Export
from solpi_doctor.system.text import counted


def view(report: EvidenceReport) -> View:
    if report.session is None:
        return View("No session, so no evidence")
    if not report.objects:
        return View(f"No archived evidence in session {report.session}", listing=True)
    shown = report.objects[:MOST_ROWS]
    title = "Newest first"
    if len(shown) < report.total:
        title = f"The newest {len(shown):,} of {report.total:,}"
    sections = [Section(title, list(map(_row, shown)), ("id", "integrity", "entry", "from"))]
    if report.export:
        sections.append(_export(report.export))
    return View(tally(report.totals, f" in session {report.session}"), sections)


def _row(copy: ArchivedObject) -> tuple[str, ...]:
    cited = copy.cited_by
    if cited is None:
        return short_id(copy), copy.integrity, "-", "nothing cites it"
    call = " ".join(filter(None, (cited.tool, cited.tool_call_id)))
    return short_id(copy), copy.integrity, cited.entry or "(ledger)", call


def _export(export: Export) -> Section:
    title = f"Exported {counted(export.objects, 'object')} with sidecars"
    if export.left_out:
        title += f", leaving out {len(export.left_out):,} that did not verify"
    verify = RunDoctor("recall-verify", ("--all", "--require-sidecar", "--root", export.path))
    command = verify.line(CommandTarget())
    return Section(f"{title}. To check them anywhere:", [(command,)], verbatim=True)
