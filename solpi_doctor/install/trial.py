"""One thing that the selftest tries, and how it came out."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from solpi_doctor.install.probe import Handler
from solpi_doctor.system.model import Frozen

TrialResult = Literal["passed", "failed", "not-run"]
# The kinds of failure that have a reason code of their own.
TrialFault = Literal["lost", "false-success", "unrecallable", "altered", "not-resumed"]

# The name of the one trial that stands for a mechanism which the run never finished.
UNPLAYED = "all"
# Two reasons for a trial that was not run, which the checks tell from the others.
RUN_ENDED = "the run ended before this"
PREFIX_FAILS = "shellCommandPrefix fails on the stage"
# Another extension's tools that --allow-foreign-tools lets the trials call.
MAY_BE_ALLOWED = ("edit", "write", "bash")


class Trial(Frozen):
    mechanism: str
    name: str
    result: TrialResult
    detail: str
    fault: TrialFault | None = None
    # The handler of another extension that broke the trial, or that refused it.
    culprit: Handler | None = None


def unplayed(mechanism: str, why: str) -> Trial:
    return Trial(mechanism=mechanism, name=UNPLAYED, result="not-run", detail=why)


class TrialPlan(NamedTuple):
    """What the trials may do on this install."""

    mechanisms: Sequence[str]
    # For a mechanism that is on and not tried, and for a tool that may not be called: why.
    left_out: dict[str, str]
    barred: dict[str, str]
    solpis_paths: set[str]
    compares_bash: bool
    can_fuse_write: bool
    has_shell_prefix: bool
