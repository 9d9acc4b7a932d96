"""The words and the reason code for each outcome of a session's events."""

from typing import NamedTuple

from solpi_doctor.catalogue.finding import Reason, Severity
from solpi_doctor.catalogue.reasons import archive, compaction, fusion, reducer


class Outcome(NamedTuple):
    label: str
    reason: Reason | None = None
    is_failure: bool = False


def _failure(label: str, reason: Reason | None = None) -> Outcome:
    return Outcome(label, reason, True)


OUTCOMES: dict[str, dict[str, Outcome]] = {
    "prompt": {"sent": Outcome("from the user")},
    "request": {
        "answered": Outcome("answered"),
        "error": _failure("failed"),
        "aborted": Outcome("aborted"),
        "stopped_by_occ": Outcome("stopped by OCC, to compact"),
    },
    "call": {
        "ok": Outcome("ok"),
        "error": _failure("error"),
        "changed_files": Outcome("changed files", fusion.THEN_RUN_OTHER_TOOL),
        "no_result": Outcome("no result"),
        "unfinished": Outcome("no result yet"),
    },
    "then_run": {
        "succeeded": Outcome("succeeded"),
        "lost": _failure("lost", fusion.THEN_RUN_ARGUMENT_LOST),
        "false_success": _failure("false success", fusion.THEN_RUN_FALSE_SUCCESS),
        "failed": _failure("failed", fusion.VALIDATION_FAILED),
        "timed_out": _failure("timed out", fusion.VALIDATION_TIMEOUT),
        "mutation_failed": _failure("mutation failed", fusion.MUTATION_FAILED),
        "workspace_changed": _failure(
            "workspace changed", fusion.WORKSPACE_CHANGED_DURING_VALIDATION
        ),
        "skipped": _failure("skipped", fusion.THEN_RUN_SKIPPED),
        "invalid": _failure("invalid", fusion.THEN_RUN_INVALID_ARGUMENTS),
        "unconfirmed": Outcome("unconfirmed", fusion.THEN_RUN_OUTCOME_UNKNOWN),
        "no_result": _failure("no result", fusion.THEN_RUN_OUTCOME_UNKNOWN),
        "unfinished": Outcome("no result yet", fusion.THEN_RUN_OUTCOME_UNKNOWN),
        "not_requested": Outcome("not requested", fusion.THEN_RUN_NOT_REQUESTED),
    },
    "pack": {
        "eligible": Outcome("eligible, not in the ledger"),
        "archived": Outcome("archived"),
        "packed": Outcome("packed"),
        "out_of_reach": _failure("packed, with no obs_recall", archive.RECALL_UNAVAILABLE),
    },
    "recall": {
        "recalled": Outcome("recalled"),
        "unavailable": _failure("unavailable", archive.RECALL_UNAVAILABLE),
        "unknown_id": Outcome("refused: not an id of this session"),
        "refused": Outcome("refused"),
    },
    "reducer": {
        "applied": Outcome("applied"),
        "no_route": _failure("no route", reducer.REDUCER_ROUTE_UNAVAILABLE),
        "call_failed": _failure("call failed", reducer.REDUCER_CALL_FAILED),
        "rejected": _failure("rejected", reducer.REDUCER_RECEIPT_REJECTED),
        "no_saving": Outcome("no saving", reducer.REDUCER_NO_SAVING),
        "too_long": Outcome("too long", reducer.REDUCER_BUDGET_EXHAUSTED),
        "likely_secret": Outcome("looked secret", reducer.REMOTE_REDUCTION_NOT_ALLOWED),
        "other": Outcome("fell back", reducer.REDUCER_FALLBACK_OTHER),
        "unfinished": Outcome("unfinished", reducer.REDUCER_FALLBACK_OTHER),
        "too_short": Outcome("too short", reducer.SOURCE_UNDER_MIN_BYTES),
        "not_listed": Outcome("not listed", reducer.REDUCER_COMMAND_NOT_LISTED),
        "passed_over": Outcome("passed over", reducer.REDUCER_DID_NOT_RUN),
    },
    "plan": {
        "updated": Outcome("updated"),
        "undecided": Outcome("boundary"),
        "compacted": Outcome("boundary, compacted"),
        "skipped": Outcome("boundary, skipped", compaction.OCC_SKIPPED),
        "not_resumed": _failure("boundary, not resumed", compaction.OCC_NOT_RESUMED),
    },
    "compaction": {
        "by_occ": Outcome("by OCC"),
        "by_pi": Outcome("by Pi"),
        "by_extension": Outcome("by another extension"),
        "refused": Outcome("refused by Pi"),
    },
}


def severity_of(event_type: str, outcome: str, detail: str, is_resolved: bool) -> Severity | None:
    """The weight of an event that has a reason code."""
    reason = OUTCOMES[event_type][outcome].reason
    if reason is None:
        return None
    # Nothing suggests that these went wrong; the log just cannot show that they went right.
    is_open = outcome in ("unconfirmed", "unfinished") and detail != "quotes_failure"
    if is_resolved or is_open:
        return "info"
    return "warning" if outcome == "out_of_reach" else reason.severity
