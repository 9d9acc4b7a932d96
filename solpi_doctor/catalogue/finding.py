"""A finding, and the catalogue entry that it is an instance of."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from solpi_doctor.system.model import Frozen

Severity = Literal["error", "warning", "info"]
Basis = Literal["observed", "inferred"]

WORST_FIRST: tuple[Severity, ...] = ("error", "warning", "info")


class Location(Frozen):
    """A place in a file. Lines and columns count from 1."""

    path: str
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None
    excerpt_column: int | None = None


class Finding(Frozen):
    """One cause and its fix. In `fix`, a line that starts with two spaces is there to be pasted."""

    code: str
    severity: Severity
    basis: Basis
    subject: str
    message: str
    fix: str
    location: Location | None = None
    evidence: tuple[str, ...] = ()
    ignored: bool = False


@dataclass(frozen=True, kw_only=True)
class Reason:
    """One reason code and its page."""

    code: str
    severity: Severity
    title: str
    meaning: str
    impact: str
    detection: str
    steps: tuple[str, ...]
    confirm: str

    def finding(
        self,
        subject: str,
        message: str,
        fix: str | None = None,
        *,
        basis: Basis = "observed",
        severity: Severity | None = None,
        location: Location | None = None,
        evidence: Iterable[str] = (),
    ) -> Finding:
        severity = severity or self.severity
        if basis == "inferred" and severity == "error":
            severity = "warning"
        return Finding(
            code=self.code,
            severity=severity,
            basis=basis,
            subject=subject,
            message=message,
            fix=fix or self.steps[0],
            location=location,
            evidence=tuple(evidence),
        )
