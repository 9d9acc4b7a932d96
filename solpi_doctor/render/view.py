"""The layout-free body of a report, which every format but JSON draws."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, TypeVar

if TYPE_CHECKING:
    from solpi_doctor.report.base import Report

AnyReport = TypeVar("AnyReport", bound="Report")


@dataclass(frozen=True)
class Section:
    """Rows of aligned cells under a title. Cells are plain text: the renderer makes them safe.

    The last cell of a row is wrapped to the terminal, unless `verbatim`.
    """

    title: str
    rows: Sequence[Sequence[str]]
    headers: Sequence[str] = ()
    verbatim: bool = False
    # It sums up the findings, and so stands before them.
    leads: bool = False


@dataclass(frozen=True)
class Case:
    """A test case for JUnit. One that a finding tells of names it, so that it counts once."""

    name: str
    result: Literal["passed", "failed", "not-run"]
    detail: str = ""
    finding_id: str | None = None


@dataclass(frozen=True)
class View:
    """`headline` follows the verdict. A listing passes no judgement, so it shows no verdict."""

    headline: str
    sections: Sequence[Section] = ()
    listing: bool = False
    cases: Sequence[Case] = ()
    # On a terminal the last screen is the one that is read, so the worst finding goes there.
    findings_last: bool = False
    # Where an info finding is the answer, text lists it unasked.
    lists_info: bool = False
    next_step: str = ""
    # Follows `next_step`, on a line of its own that is never wrapped.
    next_command: str = ""

    def filled(self, *, leading: bool) -> list[Section]:
        return [section for section in self.sections if section.rows and section.leads == leading]


@dataclass(frozen=True)
class Shown:
    """A report with the functions that draw it. `shown` makes one, and checks that they fit."""

    report: "Report"
    _view: Callable[[Any], View]
    _diagram: Callable[[Any], Iterable[str]] | None

    def view(self) -> View:
        return self._view(self.report)

    def diagram(self) -> Iterable[str]:
        assert self._diagram
        return self._diagram(self.report)

    def of(self, report: "Report") -> "Shown":
        return replace(self, report=report)


def shown(
    report: AnyReport,
    view: Callable[[AnyReport], View],
    diagram: Callable[[AnyReport], Iterable[str]] | None = None,
) -> Shown:
    return Shown(report, view, diagram)
