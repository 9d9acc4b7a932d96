"""The report for a terminal: the verdict first, and again at the end of a long one."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, cheapest_first
from solpi_doctor.render import wording
from solpi_doctor.render.layout import caret_offset, table, wrapped
from solpi_doctor.render.view import Section, View
from solpi_doctor.report.base import Report
from solpi_doctor.system.text import counted, printable

_NARROWEST, _WIDEST = 40, 140
_SCREEN_LINES = 24
_BOLD, _DIM, _RED, _GREEN, _YELLOW, _CYAN = "1", "2", "1;31", "1;32", "1;33", "36"
_STYLES = {"FAIL": _RED, "WARN": _YELLOW, "OK": _GREEN}
_STYLES |= {"error": _RED, "warning": _YELLOW, "info": _CYAN}


def render(report: Report, view: View, *, verbose: bool = False) -> str:
    width = min(max(shutil.get_terminal_size().columns, _NARROWEST), _WIDEST)
    return Screen(width, _wants_colour(), verbose).draw(report, view)


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb":
        return False
    if not (sys.stdout and sys.stdout.isatty()):
        return False
    # The old Windows console prints escapes as they are.
    return os.name != "nt" or "WT_SESSION" in os.environ


def _prose(text: str) -> str:
    return printable(wording.with_tilde(text))


@dataclass(frozen=True)
class Screen:
    width: int
    colour: bool = False
    verbose: bool = False

    def draw(self, report: Report, view: View) -> str:
        in_full = [finding for finding in report.findings if _in_full(finding)]
        findings = [list(self._cause(group)) for group in _by_cause(in_full)]
        notes = list(self._notes(report.findings, lists_info=self.verbose or view.lists_info))
        lead = [list(self._section(section)) for section in view.filled(leading=True)]
        facts = [list(self._section(section)) for section in view.filled(leading=False)]
        if view.findings_last:
            body = [*facts, notes, *reversed(findings)]
        else:
            body = [*facts, *findings, notes] if view.listing else [*findings, notes, *facts]
        blocks = [block for block in (self._headline(report, view), *lead, *body) if block]
        is_long = sum(len(block) + 1 for block in blocks) > _SCREEN_LINES
        closing = self._headline(report, view) if is_long and not view.listing else []
        if in_full and report.command != "explain":
            closing += wrapped(view.next_step, self.width, "Next: ") if view.next_step else []
            closing += [self._pasteable(view.next_command)] if view.next_command else []
            closing.append(
                self._styled(printable(f"More: solpi-doctor explain {in_full[0].code}"), _DIM)
            )
        if closing:
            blocks.append(closing)
        return "\n\n".join("\n".join(map(wording.inert, block)) for block in blocks) + "\n"

    def _headline(self, report: Report, view: View) -> list[str]:
        summary = _prose(wording.summary(report, view))
        if view.listing and report.ok:
            return [self._styled(line, _BOLD) for line in wrapped(summary, self.width) if line]
        verdict = wording.verdict(report)
        lines = wrapped(summary, self.width, f"{verdict}  ")
        return self._lead_styled(lines, verdict, _STYLES[verdict])

    def _cause(self, findings: list[Finding]) -> Iterator[str]:
        """What has one cause is told together, and each remedy once."""
        remedies: dict[object, Remedy] = {}
        for finding in findings:
            yield from self._finding(
                finding,
                with_location=finding.location != findings[0].location or finding is findings[0],
            )
            for remedy in finding.remedies:
                remedies.setdefault(remedy.changes or remedy, remedy)
        for number, remedy in enumerate(cheapest_first(list(remedies.values()))):
            lines = wrapped(_prose(remedy.text), self.width, "  " if number else "  Fix: ", "  ")
            yield from self._lead_styled(lines, "  Fix:", _BOLD)
            yield from map(self._pasteable, remedy.pasteable)

    def _finding(self, finding: Finding, *, with_location: bool) -> Iterator[str]:
        named = {culprit.path: culprit.name for culprit in finding.culprits}
        subject = named.get(finding.subject, finding.subject)
        yield from self._title(finding, f"{subject} {wording.marks(finding)}")
        yield from wrapped(_prose(finding.message), self.width, "  ")
        if finding.location and with_location:
            yield from self._location(finding.location)
        if set(finding.evidence) - {finding.subject, *named}:
            yield from wrapped(
                _prose(wording.evidence(finding)), self.width, "  Evidence: ", " " * 4
            )

    def _notes(self, findings: Sequence[Finding], *, lists_info: bool) -> Iterator[str]:
        unlisted = [found for found in findings if found.severity == "info" and not lists_info]
        for finding in findings:
            if not _in_full(finding) and finding not in unlisted:
                yield from self._note(finding)
        if unlisted:
            count, them = counted(len(unlisted), "info finding"), "them" if unlisted[1:] else "it"
            for line in wrapped(f"{count}; --verbose shows {them}.", self.width):
                yield self._styled(line, _DIM)

    def _pasteable(self, line: str) -> str:
        return "    " + self._styled(wording.inert_command(printable(line)), _CYAN)

    def _note(self, finding: Finding) -> list[str]:
        named = finding.subject in finding.message or any(
            culprit.path == finding.subject for culprit in finding.culprits
        )
        words = [wording.marks(finding), "" if named else f"{finding.subject}:", finding.message]
        if (
            finding.location
            and not finding.culprits
            and finding.location.path not in finding.message
        ):
            words.append(f"({wording.place(finding.location)})")
        return self._title(finding, " ".join(filter(None, words)))

    def _title(self, finding: Finding, text: str) -> list[str]:
        label = printable(f"{finding.severity} {finding.code}")
        lines = wrapped(_prose(text).strip(), self.width, f"{label}  ", "  ")
        style = _DIM if finding.ignored else _STYLES[finding.severity]
        return self._lead_styled(lines, label, style)

    def _location(self, location: Location) -> Iterator[str]:
        yield "  " + self._styled(_prose(wording.place(location)), _DIM)
        if location.excerpt:
            number = str(location.line or "")
            yield f"    {number} | {printable(location.excerpt)}"
            if location.excerpt_column:
                offset = caret_offset(location.excerpt, location.excerpt_column)
                yield f"    {' ' * len(number)} | {' ' * offset}{self._styled('^', _RED)}"

    def _section(self, section: Section) -> Iterator[str]:
        if section.title:
            for line in wrapped(_prose(section.title), self.width, "", "  "):
                yield self._styled(line, _BOLD)
        clean = printable if section.verbatim else _prose
        rows = [section.headers, *section.rows] if section.headers else section.rows
        cells = [[clean(cell) for cell in row] for row in rows]
        for number, lines in enumerate(table(cells, self.width, verbatim=section.verbatim)):
            is_header = number == 0 and section.headers
            yield from (self._styled(line, _DIM) if is_header else line for line in lines)

    def _styled(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.colour else text

    def _lead_styled(self, lines: list[str], lead: str, style: str) -> list[str]:
        if lines[0].startswith(lead):
            lines[0] = self._styled(lead, style) + lines[0][len(lead) :]
        return lines


def _in_full(finding: Finding) -> bool:
    """What does not count takes a line or two, so that a healthy report fits one screen."""
    return finding.severity != "info" and not finding.ignored


def _by_cause(findings: list[Finding]) -> list[list[Finding]]:
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        groups.setdefault(finding.culprits or _correction(finding) or number, []).append(finding)
    return list(groups.values())


def _correction(finding: Finding) -> Remedy | None:
    """Findings that the very same correction clears have one cause, such as one of Pi's flags."""
    exact = (remedy for remedy in finding.remedies if remedy.cost == "correct" and remedy.changes)
    return next(exact, None)
