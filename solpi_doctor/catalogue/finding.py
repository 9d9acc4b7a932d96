"""A finding, its remedies, and the catalogue entry that it is an instance of."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self, get_args

from pydantic import Field, InstanceOf, computed_field
from pydantic.json_schema import SkipJsonSchema

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.install.changes import Change
from solpi_doctor.pi.actions import Action, CommandTarget
from solpi_doctor.system.model import Frozen

Severity = Literal["error", "warning", "info"]
Basis = Literal["observed", "inferred"]
Cost = Literal[
    "correct",
    "reorder",
    "own-switch",
    "filter-file",
    "filter-package",
    "mechanism-off",
    "uninstall",
]

WORST_FIRST: tuple[Severity, ...] = ("error", "warning", "info")
CHEAPEST_FIRST: tuple[Cost, ...] = get_args(Cost)


class Location(Frozen):
    """A place in a file. Lines and columns count from 1."""

    path: str
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None
    excerpt_column: int | None = None


class Remedy(Frozen):
    """One way to clear a finding. Pure advice has only its text."""

    text: str
    # What to run, in this order. The runner renders them as `commands`.
    actions: SkipJsonSchema[tuple[InstanceOf[Action], ...]] = Field(default=(), exclude=True)
    # For a shell, in this order.
    commands: tuple[str, ...] = ()
    # Lines for the file that the text names.
    snippet: tuple[str, ...] = ()
    changes: tuple[Change, ...] = ()
    # Whether it cleared the finding on the stage. Null when it was not tried.
    tried: bool | None = None
    cost: Cost = "correct"
    # A clause, such as "pi-tool-display no longer draws write". Empty when nothing is lost.
    loses: str = ""
    # Who bears that loss: the paths of extensions, and the config keys of mechanisms.
    takes_from: tuple[str, ...] = ()
    # A decision that is the user's alone, such as trust. No plan takes it.
    needs_consent: bool = False

    @property
    def rank(self) -> int:
        return CHEAPEST_FIRST.index(self.cost)

    @property
    def pasteable(self) -> tuple[str, ...]:
        return (*self.snippet, *self.commands)

    def does(self, kind: type[Action]) -> bool:
        return any(isinstance(action, kind) for action in self.actions)

    def rendered(self, target: CommandTarget) -> Self:
        lines = (action.line(target) for action in self.actions)
        return self if self.commands else self.but(commands=tuple(lines))


class Finding(Frozen):
    """One cause and its remedies, the cheapest first."""

    # The same in every run that meets this cause, however many times it does.
    id: str
    code: str
    severity: Severity
    basis: Basis
    subject: str
    # What the id holds between the code and the culprits.
    about: SkipJsonSchema[str] = Field(default="", exclude=True)
    message: str
    remedies: tuple[Remedy, ...]
    culprits: tuple[Culprit, ...] = ()
    location: Location | None = None
    evidence: tuple[str, ...] = ()
    ignored: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def fix(self) -> str:
        """The remedies as text. A line that starts with two spaces is there to be pasted."""
        lines = []
        for remedy in self.remedies:
            lines += [remedy.text, *(f"  {line}" for line in remedy.pasteable)]
        return "\n".join(lines)

    @property
    def rank(self) -> int:
        """0 for the worst severity."""
        return WORST_FIRST.index(self.severity)

    def blaming(self, culprits: Iterable[Culprit]) -> Self:
        culprits = tuple(culprits)
        labels = sorted({culprit.label for culprit in culprits})
        return self.but(id="@".join([f"{self.code}:{self.about}", *labels]), culprits=culprits)

    def rendered(self, target: CommandTarget) -> Self:
        return self.but(remedies=tuple(remedy.rendered(target) for remedy in self.remedies))


Fix = str | Remedy | Sequence[Remedy]


def cheapest_first(remedies: Iterable[Remedy]) -> tuple[Remedy, ...]:
    return tuple(sorted(remedies, key=lambda remedy: remedy.rank))


def worst_first(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    return tuple(sorted(findings, key=lambda finding: finding.rank))


def run_this(text: str, *actions: Action) -> Remedy:
    return Remedy(text=text, actions=actions)


def write_this(text: str, *lines: str) -> Remedy:
    return Remedy(text=text, snippet=lines)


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
        fix: Fix | None = None,
        *,
        basis: Basis = "observed",
        severity: Severity | None = None,
        location: Location | None = None,
        evidence: Iterable[str] = (),
        culprits: Iterable[Culprit] = (),
        about: str | None = None,
    ) -> Finding:
        """`about` takes the subject's place in the id, for a subject that varies between runs."""
        severity = severity or self.severity
        if basis == "inferred" and severity == "error":
            severity = "warning"
        fix = fix or self.steps[0]
        if isinstance(fix, str):
            fix = Remedy(text=fix)
        remedies = [fix] if isinstance(fix, Remedy) else fix
        about = subject if about is None else about
        return Finding(
            id=f"{self.code}:{about}",
            code=self.code,
            severity=severity,
            basis=basis,
            subject=subject,
            about=about,
            message=message,
            remedies=cheapest_first(remedies),
            location=location,
            evidence=tuple(evidence),
        ).blaming(culprits)
