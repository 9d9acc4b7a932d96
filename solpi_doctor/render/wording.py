"""The words that all formats share: the verdict, a finding's marks, its place and evidence."""

import os
import re
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.render.view import View
from solpi_doctor.report.base import FailureReport, Report
from solpi_doctor.system.text import counted, printable

_MOST_IDS = 4
_RUNNER_MARK = r"(?<=#)#(?=\w*\[)"


def verdict(report: Report) -> str:
    if not report.ok:
        return "FAIL"
    warned = any(found.severity == "warning" and not found.ignored for found in report.findings)
    return "WARN" if warned else "OK"


def unless_failing(report: Report, good_news: str) -> str:
    """A headline that would contradict FAIL gives way to what failed."""
    if report.ok:
        return good_news
    from solpi_doctor.catalogue.codes import CATALOGUE

    worst = next(filter(report.fails_on, report.findings), None)
    return CATALOGUE[worst.code].title if worst else "Not everything could be checked"


def summary(report: Report, view: View) -> str:
    """The headline, with the counts that explain the verdict."""
    counting = [finding.severity for finding in report.findings if not finding.ignored]
    parts = [
        counted(counting.count(level), level) for level in ("error", "warning") if level in counting
    ]
    if ignored := len(report.findings) - len(counting):
        parts.append(f"{ignored} ignored")
    if report.strict and "warning" in counting:
        parts.append("strict")
    if not report.is_complete() and not isinstance(report, FailureReport):
        parts.append("incomplete")
    return f"{view.headline} ({', '.join(parts)})" if parts else view.headline


def marks(finding: Finding) -> str:
    held = {"inferred": finding.basis == "inferred", "ignored": finding.ignored}
    return " ".join(f"({mark})" for mark, holds in held.items() if holds)


def place(location: Location) -> str:
    numbers = (location.line, location.column) if location.line else ()
    return ":".join([location.path, *(str(number) for number in numbers if number)])


def evidence(finding: Finding) -> str:
    listed = ", ".join(finding.evidence[:_MOST_IDS])
    more = len(finding.evidence) - _MOST_IDS
    return f"{listed} and {more:,} more (see --json)" if more > 0 else listed


def plain_lines(finding: Finding) -> Iterator[str]:
    """A finding's body, for formats that have no layout of their own."""
    lines = [finding.message]
    if finding.location:
        lines.append(f"At {place(finding.location)}")
    if finding.evidence:
        lines.append(f"Evidence: {evidence(finding)}")
    yield from (inert(printable(line)) for line in lines)
    for number, remedy in enumerate(finding.remedies):
        yield inert(printable(remedy.text if number else f"Fix: {remedy.text}"))
        yield from (f"  {inert_command(printable(line))}" for line in remedy.pasteable)


def with_tilde(text: str) -> str:
    home = os.path.expanduser("~").rstrip(os.sep)
    if not home or home not in text:
        return text
    return re.sub(rf"(?<![\w./~-]){re.escape(home)}(?=[/\\]|[.,;:)]?(?:\s|$))", "~", text)


def inert(line: str) -> str:
    """A line that no CI runner takes for a command: `::error::`, `##[error]`, `##vso[...]`."""
    line = re.sub(_RUNNER_MARK, r"\\x23", line)
    return re.sub(r"^(\s*):(?=:)", r"\1\\x3a", line)


def inert_command(line: str) -> str:
    """The same for a shell's line, where the mark is always quoted and must keep its meaning."""
    in_plain_quotes = "'" in line and "$'" not in line
    return inert(re.sub(_RUNNER_MARK, "''#", line) if in_plain_quotes else line)
