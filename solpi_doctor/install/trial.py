"""One thing that the selftest tries, and how it came out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from solpi_doctor.system.model import Frozen

TrialResult = Literal["passed", "failed", "not-run"]
# The kinds of failure that have a reason code of their own.
TrialFault = Literal["lost", "false-success", "unrecallable", "altered", "not-resumed"]

# The name of the one trial that stands for a mechanism which the run never finished.
UNPLAYED = "all"


class Trial(Frozen):
    mechanism: str
    name: str
    result: TrialResult
    detail: str
    fault: TrialFault | None = None


def unplayed(mechanism: str, why: str) -> Trial:
    return Trial(mechanism=mechanism, name=UNPLAYED, result="not-run", detail=why)


class Playbill(NamedTuple):
    """The mechanisms to try, and for each tool that may not be called, why not."""

    mechanisms: Sequence[str]
    barred: dict[str, str]
