"""Pages of the catalogue: one in full, all as a list, or those that a text points to."""

from itertools import groupby

from solpi_doctor.render.view import Section, View
from solpi_doctor.report.explain import ExplainReport, ReasonPage
from solpi_doctor.system.text import counted

_NO_MATCH = (
    ("Look at this install", "solpi-doctor doctor"),
    ("Look at the last session", "solpi-doctor status"),
    ("See every code", "solpi-doctor explain --list"),
)


def view(report: ExplainReport) -> View:
    match report.asked:
        case "code":
            (page,) = report.pages
            rows = [("Severity", page.severity), *_page_rows(page)]
            return View(f"{page.code}: {page.title}", [Section("", rows)], listing=True)
        case "list":
            return _list(report)
        case "text":
            return _matches(report)
        case "status":
            return _unresolved(report)


def _unresolved(report: ExplainReport) -> View:
    pages = [Section(f"{page.code}: {page.title}", _page_rows(page)) for page in report.pages]
    headline = f"{counted(len(pages), 'reason')} to look at" if pages else "Nothing is unresolved"
    if report.matches:
        headline += f". What you asked fits {', '.join(match.code for match in report.matches)}"
    return View(headline, [*_advice(report), *pages])


def _advice(report: ExplainReport) -> list[Section]:
    sections = [
        Section(advice.symptom, [("-", step) for step in advice.steps]) for advice in report.advice
    ]
    if report.packages:
        sections.insert(0, Section("", [("The text points at", ", then ".join(report.packages))]))
    return sections


def _page_rows(page: ReasonPage) -> list[tuple[str, str]]:
    return [
        ("Meaning", page.meaning),
        ("Impact", page.impact),
        ("Detection", page.detection),
        *((f"Step {number}", step) for number, step in enumerate(page.steps, 1)),
        ("Confirm", page.confirm),
    ]


def _list(report: ExplainReport) -> View:
    sections = [
        Section(subject, [(page.severity[0].upper(), page.code, page.title) for page in pages])
        for subject, pages in groupby(report.pages, lambda page: page.subject)
    ]
    headline = f"{counted(len(report.pages), 'reason code')}: E error, W warning, I info"
    return View(headline, sections, listing=True)


def _matches(report: ExplainReport) -> View:
    if report.findings:
        return View("The text was not read")
    sections = _advice(report)
    if not report.matches:
        headline = "No sure match. `doctor` reads what Pi recorded, and tries the install."
        return View(headline, [*sections, Section("", _NO_MATCH)], listing=True)
    for rank, (match, page) in enumerate(zip(report.matches, report.pages, strict=True), 1):
        why = [("Why", match.because)] if match.source != "symptom" else []
        title = f"{rank}. {page.code}: {page.title}"
        sections.append(Section(title, [*why, ("Confirm", match.confirm)]))
    likely = counted(len(report.matches), "likely code")
    headline = f"{likely}. For a code's page: solpi-doctor explain CODE"
    return View(headline, sections, listing=True)
