"""Whether `compat` has a full answer for one Pi."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.gates import GATE_INCOMPLETE
from solpi_doctor.checks.registry import check


class TableGaps(NamedTuple):
    clauses: Sequence[str]


@check("compat", last_resort=True)
def check_full_answer(gaps: TableGaps) -> Iterator[Finding]:
    if gaps.clauses:
        message = f"There is no full answer: {'; '.join(gaps.clauses)}."
        yield GATE_INCOMPLETE.finding("compat", message, " ".join(GATE_INCOMPLETE.steps))
