"""The report as Markdown, for an issue, a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.render import wording
from solpi_doctor.render.layout import caret_offset, table
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.base import Report
from solpi_doctor.system.text import printable

# Markup anywhere, underscores at the edge of a word, bare links, emoji, and a list's bullet.
_ACTIVE = re.compile(
    r"[\\`*\[\]<>&|~$#]|(?<![^\W_])_|_(?![^\W_])|:(?=[/:]|[a-z]\w{0,40}:)|(?<=www)\.|^[-+=]"
)
_CODE_SPAN = re.compile(r"(?<!`)(`[^`]+`)(?!`)")


def render(report: Report, view: View) -> str:
    verdict = "" if view.listing and report.ok else f": {wording.verdict(report)}"
    blocks = [
        f"## solpi-doctor {escaped(report.command)}{verdict}",
        prose(wording.summary(report, view)),
        *(block for section in view.filled(leading=True) for block in _section(section)),
        *(block for finding in report.findings for block in _finding(finding)),
        *(block for section in view.filled(leading=False) for block in _section(section)),
    ]
    return "\n".join(map(wording.inert, "\n\n".join(filter(None, blocks)).split("\n"))) + "\n"


def escaped(text: str) -> str:
    """One line in which nothing is markup."""
    return _escape(printable(wording.with_tilde(text)).strip())


def prose(text: str) -> str:
    """The same, but that `code` stays code, inside which nothing acts either."""
    parts = _CODE_SPAN.split(printable(wording.with_tilde(text)).strip())
    return "".join(part if index % 2 else _escape(part) for index, part in enumerate(parts))


def _escape(text: str) -> str:
    return re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", _ACTIVE.sub(r"\\\g<0>", text))


def fenced(lines: Iterable[str], language: str = "text") -> str:
    body = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def grid(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table of cells that are Markdown already."""
    return "\n".join(f"| {' | '.join(row)} |" for row in (headers, ["---"] * len(headers), *rows))


def _finding(finding: Finding) -> Iterator[str]:
    title = f"{finding.severity.capitalize()} {finding.code}: {finding.subject}"
    yield "### " + escaped(f"{title} {wording.marks(finding)}")
    yield prose(finding.message)
    if finding.location:
        yield fenced(_location(finding.location))
    if finding.evidence:
        yield f"**Evidence:** {escaped(wording.evidence(finding))}"
    for number, remedy in enumerate(finding.remedies):
        yield ("" if number else "**Fix:** ") + prose(remedy.text)
        if remedy.pasteable:
            yield fenced(map(wording.inert_command, remedy.pasteable))


def _location(location: Location) -> Iterator[str]:
    yield wording.with_tilde(wording.place(location))
    if location.excerpt:
        yield location.excerpt
        if location.excerpt_column:
            yield " " * caret_offset(location.excerpt, location.excerpt_column) + "^"


def _section(section: Section) -> Iterator[str]:
    if section.title:
        yield f"### {escaped(section.title)}"
    rows = [section.headers, *section.rows]
    if section.verbatim:
        cells = [list(map(printable, row)) for row in rows if row]
        yield fenced(line[2:] for lines in table(cells, 10_000, verbatim=True) for line in lines)
        return
    if not section.headers:
        if all(len(row) == 1 for row in section.rows):
            yield from (prose(note) for (note,) in section.rows)
        else:
            yield "\n".join(f"- {item}" for item in map(_item, section.rows) if item)
        return
    count = max(map(len, rows))
    headers, *body = ([*map(escaped, row), *[""] * (count - len(row))] for row in rows)
    yield grid(headers, body)


def _item(row: Sequence[str]) -> str:
    """The first cell labels the others, unless it is the terminal's own bullet."""
    label = "" if row[0] == "-" else escaped(row[0])
    rest = " - ".join(filter(None, map(prose, row[1:])))
    return f"**{label}:** {rest}" if label and rest else label or rest
