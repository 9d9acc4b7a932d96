"""The report of `fix-plan`."""

from typing import Literal

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen


class PlanStep(Remedy):
    """A remedy that the plan takes. One that cannot be tried offline has only its commands."""

    clears: tuple[Finding, ...]
    # False for a command, and for a change to the flags that Pi is started with.
    in_patch: bool = False
    # Cheaper remedies that cannot be tried offline.
    instead: tuple[Remedy, ...] = ()


class PlannedEdit(Frozen):
    path: str
    # Each starts with - or +. Values that could be secret are left out.
    lines: tuple[str, ...]
    writable: bool


class FixPlanReport(Report):
    """Its findings are those of the install as the steps would leave it."""

    command: Literal["fix-plan"] = "fix-plan"
    # The stage ran the install with these edits, verified its tools, and found no error.
    proved: bool
    steps: tuple[PlanStep, ...]
    # The findings that had to go, and are still there.
    remaining: tuple[Finding, ...]
    # What would have to be given up, where --keep stands in the way of every cure.
    choices: tuple[str, ...]
    edits: tuple[PlannedEdit, ...]
    # The file that --out wrote. Null also when there is nothing to edit.
    patch: str | None
    starts: int
    budget: int
    budget_spent: bool

    def is_complete(self) -> bool:
        return self.proved or not self.steps or bool(self.remaining)
