"""One thing that the selftest tries, and how it came out."""

from typing import Literal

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
