"""The report for a terminal: verdict, findings, then the facts."""

import textwrap
from collections.abc import Iterator

from solpi_doctor.render.view import Section
from solpi_doctor.render.views import view_of
from solpi_doctor.report.base import Report
from solpi_doctor.system.text import printable


def render(report: Report) -> str:
    view = view_of(report)
    lines = [printable(f"{'OK' if report.ok else 'FAIL'}  {view.headline}")]
    for finding in report.findings:
        lines += ["", printable(f"{finding.severity} {finding.code} {finding.subject}")]
        lines += textwrap.wrap(printable(finding.message), 80)
        lines += map(printable, finding.fix.split("\n"))
    for section in view.sections:
        lines += _section(section)
    return "\n".join(lines) + "\n"


def _section(section: Section) -> Iterator[str]:
    yield printable(section.title)
    for row in (section.headers, *section.rows):
        yield "  " + "  ".join(map(printable, row))
