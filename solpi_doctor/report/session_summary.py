"""One session in figures, as several reports show it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any, Self

from solpi_doctor.report.outcomes import MEANINGS, is_failure
from solpi_doctor.solpi.activity.event import TOOL_EVENTS
from solpi_doctor.solpi.activity.outcome import BOUNDARIES, REPLAYED, Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity, Tally
from solpi_doctor.system.model import Frozen


class ModelUse(Frozen):
    """`tokens` sums what the log records for each request. `failed` counts requests by cause."""

    model: str | None
    requests: int
    tokens: int
    failed: dict[str, int]


class SessionSummary(Frozen):
    """`errors` counts failed requests, tool calls, reductions and compactions, and stranded runs.

    `model` is the last one that was used, and `models` has all, the most used first.
    """

    id: str
    path: str
    cwd: str | None
    parent: str | None
    started: str | None
    updated: str | None
    model: str | None
    models: tuple[ModelUse, ...]
    requests: int
    tool_calls: int
    errors: int

    @classmethod
    def of(cls, activity: SessionActivity, **more: Any) -> Self:
        session, models = activity.session, model_uses(activity.select("request"))
        return cls(
            id=session.id,
            path=session.path,
            cwd=session.cwd,
            parent=session.parent,
            started=_start(activity),
            updated=session.updated,
            model=activity.model,
            models=models,
            requests=sum(use.requests for use in models),
            tool_calls=sum(map(activity.count, TOOL_EVENTS)),
            errors=count_errors(activity),
            **more,
        )


def _start(activity: SessionActivity) -> str | None:
    """An export's header has the time of the export. A fork began when it was forked."""
    session = activity.session
    if session.parent and session.started and session.started <= (session.updated or ""):
        return session.started
    return min(filter(None, (session.started, activity.first_entry_time)), default=None)


def model_uses(requests: Iterable[Tally]) -> tuple[ModelUse, ...]:
    counts: Counter[str] = Counter()
    tokens: Counter[str] = Counter()
    failed: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for tally in requests:
        if tally.outcome is not Outcome.STOPPED_BY_OCC:
            counts[tally.detail] += tally.count
            tokens[tally.detail] += tally.totals.get("tokens", 0)
        if tally.outcome is Outcome.ERROR:
            failed[tally.detail][tally.error or "other"] += tally.count
    return tuple(
        ModelUse(
            model=model or None,
            requests=counts[model],
            tokens=tokens[model],
            failed=dict(sorted(failed[model].items())),
        )
        for model in sorted(counts, key=lambda model: (-counts[model], model))
    )


def count_errors(activity: SessionActivity) -> int:
    return sum(tally.count for tally in activity.tallies if is_failure(tally))


def mechanism_counts(activity: SessionActivity) -> dict[str, dict[str, int]]:
    """What each mechanism did, by config key. Every key is always present."""
    return {
        "actionFusion": _fusion_counts(activity),
        "observationPack": _packing_counts(activity),
        "evidencePreservingReducer": _reducer_counts(activity),
        "onlineContextCompact": _compaction_counts(activity),
    }


def _fusion_counts(activity: SessionActivity) -> dict[str, int]:
    calls = activity.by_outcome("then_run")
    return {
        "calls": calls.total(),
        **{str(outcome): calls.get(outcome, 0) for outcome in MEANINGS["then_run"]},
        "plain_failed": sum(tally.count for tally in activity.select("then_run") if tally.error),
        "other_tool": activity.count("call", Outcome.CHANGED_FILES),
    }


def _packing_counts(activity: SessionActivity) -> dict[str, int]:
    outputs = activity.by_outcome("pack")
    failures = [
        *activity.select("pack", Outcome.OUT_OF_REACH),
        *activity.select("recall", Outcome.UNAVAILABLE),
    ]
    unrecallable = {name for tally in failures if not tally.is_resolved for name in tally.objects}
    return {
        "eligible": outputs.total(),
        "archived": outputs.total() - outputs[Outcome.ELIGIBLE],
        "packed": outputs[Outcome.PACKED] + outputs[Outcome.OUT_OF_REACH],
        "placeholders": activity.total("placeholders", "pack"),
        "bytes_kept_out": activity.total("bytes_kept_out", "pack"),
        "recalled": activity.count("recall", Outcome.RECALLED),
        "unrecallable": len(unrecallable),
    }


def _reducer_counts(activity: SessionActivity) -> dict[str, int]:
    outputs = activity.by_outcome("reducer")
    before = activity.total("bytes", "reducer", Outcome.APPLIED)
    after = activity.total("receipt_bytes", "reducer", Outcome.APPLIED)
    return {
        "candidates": outputs.total() - sum(outputs[outcome] for outcome in REPLAYED),
        **{str(outcome): outputs.get(outcome, 0) for outcome in MEANINGS["reducer"]},
        "bytes_removed": max(0, before - after),
    }


def _compaction_counts(activity: SessionActivity) -> dict[str, int]:
    plans, requests = activity.by_outcome("plan"), activity.by_outcome("request")
    compactions = activity.by_outcome("compaction")
    return {
        "plan_updates": plans.total(),
        "boundaries": sum(plans[outcome] for outcome in BOUNDARIES),
        "compactions": compactions[Outcome.BY_OCC],
        "skipped": plans[Outcome.SKIPPED],
        "failed": plans[Outcome.COMPACTION_FAILED],
        "not_resumed": plans[Outcome.NOT_RESUMED],
        "planned_aborts": requests[Outcome.STOPPED_BY_OCC],
        "other_aborts": requests[Outcome.ABORTED],
        "other_compactions": compactions[Outcome.BY_PI] + compactions[Outcome.BY_EXTENSION],
    }
