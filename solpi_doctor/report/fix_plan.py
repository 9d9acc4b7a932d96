"""The report of `fix-plan`."""

from typing import Literal

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen


class PlanStep(Remedy):
    """A remedy that the plan takes. One that cannot be tried offline has only its commands."""

    clears: tuple[Finding, ...]
    # False for a command, a change to Pi's flags, and an edit of a file that holds credentials.
    in_patch: bool = False
    # Cheaper remedies that cannot be tried offline.
    instead: tuple[Remedy, ...] = ()


class PlannedEdit(Frozen):
    path: str
    # Each starts with - or +. Values that could be secret are left out.
    lines: tuple[str, ...]
    writable: bool
    # For a file that holds credentials, in place of its lines: where to edit it by hand.
    places: tuple[str, ...] = ()


class FixPlanReport(Report):
    """Its findings are those of the install as the steps would leave it."""

    command: Literal["fix-plan"] = "fix-plan"
    # The stage ran the install with these edits, verified its tools, tried each mechanism that is
    # on and what each step is to cure, and found no error.
    proved: bool
    # The stage started the install with these edits, and verified its tools.
    verified: bool
    # The mechanisms that are on, and whose trials did not all run.
    untried: tuple[str, ...]
    # All that the last start did not try, in words.
    not_tried: tuple[str, ...] = ()
    # What else the stage saw change, besides the faults and each step's own loss.
    side_effects: tuple[str, ...]
    steps: tuple[PlanStep, ...]
    # The findings that had to go, and are still there.
    remaining: tuple[Finding, ...]
    # What would have to be given up for a cure that the plan did not take.
    choices: tuple[str, ...]
    edits: tuple[PlannedEdit, ...]
    # The file that --out wrote. Null also when there is nothing to edit.
    patch: str | None
    starts: int
    budget: int
    budget_spent: bool

    def is_complete(self) -> bool:
        has_held = self.verified and all(step.tried for step in self.steps)
        return has_held or not self.steps or bool(self.remaining)
