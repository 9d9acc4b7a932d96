"""One session in figures, as several reports show it."""

from typing import Any, Self

from solpi_doctor.report.outcomes import OUTCOMES
from solpi_doctor.solpi.activity.event import TOOL_EVENTS
from solpi_doctor.solpi.activity.reducer import REPLAYED
from solpi_doctor.solpi.activity.summary import BOUNDARIES, SessionActivity
from solpi_doctor.system.model import Frozen


class SessionSummary(Frozen):
    """`errors` counts failed requests, tool calls and reductions, and runs that OCC stranded."""

    id: str
    path: str
    cwd: str | None
    parent: str | None
    started: str | None
    updated: str | None
    model: str | None
    requests: int
    tool_calls: int
    errors: int

    @classmethod
    def of(cls, activity: SessionActivity, **more: Any) -> Self:
        return cls(
            **activity.session.model_dump(exclude={"has_header", "version"}),
            model=activity.model,
            requests=activity.count("request") - activity.count("request", "stopped_by_occ"),
            tool_calls=sum(map(activity.count, TOOL_EVENTS)),
            errors=count_errors(activity),
            **more,
        )


def count_errors(activity: SessionActivity) -> int:
    return sum(it.count for it in activity.tallies if OUTCOMES[it.type][it.outcome].is_failure)


def mechanism_counts(activity: SessionActivity) -> dict[str, dict[str, int]]:
    """What each mechanism did, by config key. Every key is always present."""
    count, total = activity.count, activity.total
    reduced = {outcome: count("reducer", outcome) for outcome in OUTCOMES["reducer"]}
    reduced_bytes = total("bytes", "reducer", "applied")
    unrecallable = {
        object_id
        for tally in activity.select("pack", "out_of_reach")
        + activity.select("recall", "unavailable")
        for object_id in tally.objects
        if not tally.is_resolved
    }
    return {
        "actionFusion": {
            "calls": count("then_run"),
            **{outcome: count("then_run", outcome) for outcome in OUTCOMES["then_run"]},
            "other_tool": count("call", "changed_files"),
        },
        "observationPack": {
            "eligible": count("pack"),
            "archived": count("pack") - count("pack", "eligible"),
            "packed": count("pack", "packed", "out_of_reach"),
            "placeholders": total("placeholders", "pack"),
            "bytes_kept_out": total("bytes_kept_out", "pack"),
            "recalled": count("recall", "recalled"),
            "unrecallable": len(unrecallable),
        },
        "evidencePreservingReducer": {
            "candidates": count("reducer") - count("reducer", *REPLAYED),
            **reduced,
            "bytes_removed": max(0, reduced_bytes - total("receipt_bytes", "reducer", "applied")),
        },
        "onlineContextCompact": {
            "plan_updates": count("plan"),
            "boundaries": count("plan", *BOUNDARIES),
            "compactions": count("compaction", "by_occ"),
            "skipped": count("plan", "skipped"),
            "not_resumed": count("plan", "not_resumed"),
            "planned_aborts": count("request", "stopped_by_occ"),
            "other_aborts": count("request", "aborted"),
            "other_compactions": count("compaction", "by_pi", "by_extension"),
        },
    }
