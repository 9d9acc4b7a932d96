"""What every command's report has."""

from collections.abc import Collection
from typing import Literal, Self

from pydantic import Field, computed_field, field_validator
from pydantic.json_schema import SkipJsonSchema

from solpi_doctor.catalogue.culprit import Culprit, named_by
from solpi_doctor.catalogue.finding import Finding, worst_first
from solpi_doctor.catalogue.reasons.doctor import DOCTOR_CHECK_FAILED
from solpi_doctor.system.model import Frozen


class Failure(Frozen):
    kind: Literal["usage", "internal"]
    message: str


class Report(Frozen):
    schema_version: Literal[1] = 1
    command: str
    strict: bool = False
    findings: tuple[Finding, ...] = ()
    # The extensions that were examined, which tell a typo after `--ignore` from a name.
    examined: SkipJsonSchema[tuple[Culprit, ...]] = Field(default=(), exclude=True)

    @field_validator("findings")
    @classmethod
    def _worst_first(cls, findings: tuple[Finding, ...]) -> tuple[Finding, ...]:
        return worst_first(findings)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def ok(self) -> bool:
        if self.failure() or not self.is_complete():
            return False
        return not any(map(self.fails_on, self.findings))

    def failure(self) -> Failure | None:
        """Set when the doctor itself failed, even if only in one check."""
        failed = (found for found in self.findings if found.code == DOCTOR_CHECK_FAILED.code)
        return next((Failure(kind="internal", message=found.message) for found in failed), None)

    @property
    def exit_status(self) -> int:
        if self.failure():
            return 3
        return 0 if self.ok else 1

    def is_complete(self) -> bool:
        """False when a gate could not run what it was asked to, which no `--ignore` excuses."""
        return True

    def fails_on(self, finding: Finding) -> bool:
        failing = ("error", "warning") if self.strict else ("error",)
        return finding.severity in failing and not finding.ignored

    def judged(self, *, strict: bool = False, ignore: Collection[str] = ()) -> Self:
        """The same report under `--strict` and `--ignore`."""
        findings = tuple(
            finding.but(ignored=True) if _is_ignored(finding, ignore) else finding
            for finding in self.findings
        )
        return self.but(strict=strict, findings=findings)


class FailureReport(Report):
    """The document for wrong usage, or for a fault in the doctor itself."""

    error: Failure

    def failure(self) -> Failure:
        return self.error

    def is_complete(self) -> bool:
        return False


def _is_ignored(finding: Finding, ignore: Collection[str]) -> bool:
    """An entry is CODE, or CODE:NAME for the findings that blame this package or extension."""
    entries = (entry.partition(":") for entry in ignore)
    return any(
        code == finding.code and (not colon or named_by(name, finding.culprits))
        for code, colon, name in entries
    )
