"""The types of a session's events, and how each can end."""

from enum import StrEnum, auto
from typing import Literal

EventType = Literal[
    "prompt", "request", "call", "then_run", "pack", "recall", "reducer", "plan", "compaction"
]


class Outcome(StrEnum):
    """Reports and bundles spell each in lower case."""

    SENT = auto()
    ANSWERED = auto()
    ERROR = auto()
    ABORTED = auto()
    STOPPED_BY_OCC = auto()
    OK = auto()
    CHANGED_FILES = auto()
    NO_RESULT = auto()
    UNFINISHED = auto()
    SUCCEEDED = auto()
    LOST = auto()
    FALSE_SUCCESS = auto()
    FAILED = auto()
    TIMED_OUT = auto()
    MUTATION_FAILED = auto()
    WORKSPACE_CHANGED = auto()
    SKIPPED = auto()
    INVALID = auto()
    UNCONFIRMED = auto()
    NOT_REQUESTED = auto()
    ELIGIBLE = auto()
    ARCHIVED = auto()
    PACKED = auto()
    OUT_OF_REACH = auto()
    RECALLED = auto()
    UNAVAILABLE = auto()
    UNKNOWN_ID = auto()
    REFUSED = auto()
    APPLIED = auto()
    NO_ROUTE = auto()
    CALL_FAILED = auto()
    REJECTED = auto()
    NO_SAVING = auto()
    TOO_LONG = auto()
    LIKELY_SECRET = auto()
    OTHER = auto()
    TOO_SHORT = auto()
    NOT_LISTED = auto()
    PASSED_OVER = auto()
    UPDATED = auto()
    UNDECIDED = auto()
    COMPACTED = auto()
    COMPACTION_FAILED = auto()
    NOT_RESUMED = auto()
    BY_OCC = auto()
    BY_PI = auto()
    BY_EXTENSION = auto()


# So common and so harmless that the ids of their calls are not worth carrying.
UNREMARKABLE = frozenset(
    (
        Outcome.SENT,
        Outcome.ANSWERED,
        Outcome.OK,
        Outcome.SUCCEEDED,
        Outcome.UPDATED,
        Outcome.RECALLED,
    )
)
# The updates of a plan that completed a step.
BOUNDARIES = (
    Outcome.UNDECIDED,
    Outcome.COMPACTED,
    Outcome.SKIPPED,
    Outcome.COMPACTION_FAILED,
    Outcome.NOT_RESUMED,
)
# The reductions that come from replaying the reducer's gates. All others were journalled.
REPLAYED = (Outcome.TOO_SHORT, Outcome.NOT_LISTED, Outcome.PASSED_OVER)
# The edits and writes whose command ran, and those that asked for one in vain.
COMMAND_RAN = (Outcome.SUCCEEDED, Outcome.FALSE_SUCCESS, Outcome.FAILED, Outcome.TIMED_OUT)
COMMAND_NOT_RUN = (
    Outcome.LOST,
    Outcome.MUTATION_FAILED,
    Outcome.WORKSPACE_CHANGED,
    Outcome.SKIPPED,
    Outcome.INVALID,
)
OUTCOMES_OF: dict[EventType, set[Outcome]] = {
    "prompt": {Outcome.SENT},
    "request": {Outcome.ANSWERED, Outcome.ERROR, Outcome.ABORTED, Outcome.STOPPED_BY_OCC},
    "call": {
        Outcome.OK,
        Outcome.ERROR,
        Outcome.CHANGED_FILES,
        Outcome.NO_RESULT,
        Outcome.UNFINISHED,
    },
    "then_run": {
        *COMMAND_RAN,
        *COMMAND_NOT_RUN,
        Outcome.UNCONFIRMED,
        Outcome.NO_RESULT,
        Outcome.UNFINISHED,
        Outcome.NOT_REQUESTED,
    },
    "pack": {Outcome.ELIGIBLE, Outcome.ARCHIVED, Outcome.PACKED, Outcome.OUT_OF_REACH},
    "recall": {Outcome.RECALLED, Outcome.UNAVAILABLE, Outcome.UNKNOWN_ID, Outcome.REFUSED},
    "reducer": {
        *REPLAYED,
        Outcome.APPLIED,
        Outcome.NO_ROUTE,
        Outcome.CALL_FAILED,
        Outcome.REJECTED,
        Outcome.NO_SAVING,
        Outcome.TOO_LONG,
        Outcome.LIKELY_SECRET,
        Outcome.OTHER,
        Outcome.UNFINISHED,
    },
    "plan": {*BOUNDARIES, Outcome.UPDATED},
    "compaction": {Outcome.BY_OCC, Outcome.BY_PI, Outcome.BY_EXTENSION, Outcome.REFUSED},
}
