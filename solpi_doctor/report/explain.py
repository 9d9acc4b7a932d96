"""The report of `explain`: pages of the catalogue, and why each was chosen."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Literal

from solpi_doctor.catalogue.codes import CATALOGUE, SUBJECTS
from solpi_doctor.catalogue.finding import Finding, Severity, worst_first
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen

MatchedBy = Literal["code", "error_text", "symptom"]


class ReasonPage(Frozen):
    code: str
    subject: str
    severity: Severity
    title: str
    meaning: str
    impact: str
    detection: str
    steps: tuple[str, ...]
    confirm: str


class CodeMatch(Frozen):
    """A code that a text points to. `because` is in the doctor's words, never the text's."""

    code: str
    source: MatchedBy
    because: str
    confirm: str


class Advice(Frozen):
    symptom: str
    steps: tuple[str, ...]


class ExplainReport(Report):
    """`asked` is what was explained. `matches` are ranked, and `pages` follow their order.

    `packages` are those whose files stand in a pasted stack or error, from the top down.
    """

    command: Literal["explain"] = "explain"
    asked: Literal["status", "code", "list", "text"] = "status"
    pages: tuple[ReasonPage, ...] = ()
    matches: tuple[CodeMatch, ...] = ()
    advice: tuple[Advice, ...] = ()
    packages: tuple[str, ...] = ()


def page(code: str) -> ReasonPage:
    reason = CATALOGUE[code]
    subject = next(name for name, reasons in SUBJECTS.items() if reason in reasons)
    return ReasonPage(subject=subject, **asdict(reason))


def pages_for(findings: Iterable[Finding]) -> tuple[ReasonPage, ...]:
    """One page for each code among the findings, the worst first."""
    return tuple(map(page, dict.fromkeys(finding.code for finding in worst_first(findings))))
