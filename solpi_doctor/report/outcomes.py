"""The words and the reason code for each outcome of a session's events."""

from typing import NamedTuple

from solpi_doctor.catalogue.finding import Reason, Severity
from solpi_doctor.catalogue.reasons import archive, compaction, fusion, reducer
from solpi_doctor.solpi.activity.event import Event
from solpi_doctor.solpi.activity.outcome import EventType, Outcome
from solpi_doctor.solpi.activity.summary import Tally


class Meaning(NamedTuple):
    label: str
    reason: Reason | None = None
    is_failure: bool = False


def _failure(label: str, reason: Reason | None = None) -> Meaning:
    return Meaning(label, reason, True)


MEANINGS: dict[EventType, dict[Outcome, Meaning]] = {
    "prompt": {Outcome.SENT: Meaning("from the user")},
    "request": {
        Outcome.ANSWERED: Meaning("answered"),
        Outcome.ERROR: _failure("failed"),
        Outcome.ABORTED: Meaning("aborted"),
        Outcome.STOPPED_BY_OCC: Meaning("stopped by OCC, to compact"),
    },
    "call": {
        Outcome.OK: Meaning("ok"),
        Outcome.ERROR: _failure("error"),
        Outcome.CHANGED_FILES: Meaning("changed files", fusion.THEN_RUN_OTHER_TOOL),
        Outcome.NO_RESULT: Meaning("no result"),
        Outcome.UNFINISHED: Meaning("no result yet"),
    },
    "then_run": {
        Outcome.SUCCEEDED: Meaning("succeeded"),
        Outcome.LOST: _failure("lost", fusion.THEN_RUN_ARGUMENT_LOST),
        Outcome.FALSE_SUCCESS: _failure("false success", fusion.THEN_RUN_FALSE_SUCCESS),
        Outcome.FAILED: _failure("failed", fusion.VALIDATION_FAILED),
        Outcome.TIMED_OUT: _failure("timed out", fusion.VALIDATION_TIMEOUT),
        Outcome.MUTATION_FAILED: _failure("mutation failed", fusion.MUTATION_FAILED),
        Outcome.WORKSPACE_CHANGED: _failure(
            "workspace changed", fusion.WORKSPACE_CHANGED_DURING_VALIDATION
        ),
        Outcome.SKIPPED: _failure("skipped", fusion.THEN_RUN_SKIPPED),
        Outcome.INVALID: _failure("invalid", fusion.THEN_RUN_INVALID_ARGUMENTS),
        Outcome.UNCONFIRMED: Meaning("unconfirmed", fusion.THEN_RUN_OUTCOME_UNKNOWN),
        Outcome.NO_RESULT: _failure("no result", fusion.THEN_RUN_OUTCOME_UNKNOWN),
        Outcome.UNFINISHED: Meaning("no result yet", fusion.THEN_RUN_OUTCOME_UNKNOWN),
        Outcome.NOT_REQUESTED: Meaning("not requested", fusion.THEN_RUN_NOT_REQUESTED),
    },
    "pack": {
        Outcome.ELIGIBLE: Meaning("eligible, not in the ledger"),
        Outcome.ARCHIVED: Meaning("archived"),
        Outcome.PACKED: Meaning("packed"),
        Outcome.OUT_OF_REACH: _failure("packed, with no obs_recall", archive.RECALL_UNAVAILABLE),
    },
    "recall": {
        Outcome.RECALLED: Meaning("recalled"),
        Outcome.UNAVAILABLE: _failure("unavailable", archive.RECALL_UNAVAILABLE),
        Outcome.UNKNOWN_ID: Meaning("refused: not an id of this session"),
        Outcome.REFUSED: Meaning("refused"),
    },
    "reducer": {
        Outcome.APPLIED: Meaning("applied"),
        Outcome.NO_ROUTE: _failure("no route", reducer.REDUCER_ROUTE_UNAVAILABLE),
        Outcome.CALL_FAILED: _failure("call failed", reducer.REDUCER_CALL_FAILED),
        Outcome.REJECTED: _failure("rejected", reducer.REDUCER_RECEIPT_REJECTED),
        Outcome.NO_SAVING: Meaning("no saving", reducer.REDUCER_NO_SAVING),
        Outcome.TOO_LONG: Meaning("too long", reducer.REDUCER_BUDGET_EXHAUSTED),
        Outcome.LIKELY_SECRET: Meaning("looked secret", reducer.REMOTE_REDUCTION_NOT_ALLOWED),
        Outcome.OTHER: Meaning("fell back", reducer.REDUCER_FALLBACK_OTHER),
        Outcome.UNFINISHED: Meaning("unfinished", reducer.REDUCER_FALLBACK_OTHER),
        Outcome.TOO_SHORT: Meaning("too short", reducer.SOURCE_UNDER_MIN_BYTES),
        Outcome.NOT_LISTED: Meaning("not listed", reducer.REDUCER_COMMAND_NOT_LISTED),
        Outcome.PASSED_OVER: Meaning("passed over", reducer.REDUCER_DID_NOT_RUN),
    },
    "plan": {
        Outcome.UPDATED: Meaning("updated"),
        Outcome.UNDECIDED: Meaning("boundary"),
        Outcome.COMPACTED: Meaning("boundary, compacted"),
        Outcome.SKIPPED: Meaning("boundary, skipped", compaction.OCC_SKIPPED),
        Outcome.COMPACTION_FAILED: _failure(
            "boundary, compaction failed", compaction.OCC_COMPACTION_FAILED
        ),
        Outcome.NOT_RESUMED: _failure("boundary, not resumed", compaction.OCC_NOT_RESUMED),
    },
    "compaction": {
        Outcome.BY_OCC: Meaning("by OCC"),
        Outcome.BY_PI: Meaning("by Pi"),
        Outcome.BY_EXTENSION: Meaning("by another extension"),
        Outcome.REFUSED: Meaning("refused by Pi"),
    },
}


def meaning_of(event: Event | Tally) -> Meaning:
    return MEANINGS[event.type][event.outcome]


def is_failure(event: Event | Tally) -> bool:
    return meaning_of(event).is_failure or bool(event.error)


def severity_of(event: Event | Tally) -> Severity | None:
    """The weight of an event that has a reason code."""
    reason = meaning_of(event).reason
    if reason is None:
        return None
    # Nothing suggests that these went wrong; the log just cannot show that they went right.
    is_open = event.outcome in (Outcome.UNCONFIRMED, Outcome.UNFINISHED)
    if event.is_resolved or (is_open and event.detail != "quotes_failure"):
        return "info"
    return "warning" if event.outcome is Outcome.OUT_OF_REACH else reason.severity
