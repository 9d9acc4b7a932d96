"""Many sessions in figures."""

from collections.abc import Mapping

from solpi_doctor.report.session_summary import ModelUse
from solpi_doctor.solpi.activity.outcome import COMMAND_NOT_RUN, COMMAND_RAN
from solpi_doctor.system.model import Frozen


class MechanismUse(Frozen):
    """How often a mechanism had the chance to act, did so, and left things as they were."""

    eligible: int
    fired: int
    fell_back: int


class DayTotals(Frozen):
    """`date` is local. `fired` is by config key."""

    date: str
    sessions: int
    requests: int
    tokens: int
    errors: int
    fired: dict[str, int]


class PeriodTotals(Frozen):
    """`since` is in UTC. `tokens` sums what the logs record for each request.

    `use` is by config key. `days` has those on which something happened, the earliest first.
    """

    since: str
    all_projects: bool
    sessions: int
    requests: int
    tool_calls: int
    errors: int
    tokens: int
    models: tuple[ModelUse, ...]
    use: dict[str, MechanismUse]
    days: tuple[DayTotals, ...]


def mechanism_use(counts: Mapping[str, Mapping[str, int]]) -> dict[str, MechanismUse]:
    """From the result of `mechanism_counts`."""
    fusion, packing = counts["actionFusion"], counts["observationPack"]
    reducer, occ = counts["evidencePreservingReducer"], counts["onlineContextCompact"]
    return {
        "actionFusion": MechanismUse(
            eligible=fusion["calls"],
            fired=sum(fusion[outcome] for outcome in COMMAND_RAN),
            fell_back=sum(fusion[outcome] for outcome in COMMAND_NOT_RUN),
        ),
        "observationPack": MechanismUse(
            eligible=packing["eligible"],
            fired=packing["packed"],
            fell_back=packing["eligible"] - packing["archived"],
        ),
        "evidencePreservingReducer": MechanismUse(
            eligible=reducer["candidates"] + reducer["passed_over"],
            fired=reducer["applied"],
            fell_back=reducer["candidates"] - reducer["applied"] - reducer["unfinished"],
        ),
        "onlineContextCompact": MechanismUse(
            eligible=occ["boundaries"],
            fired=occ["compactions"],
            fell_back=occ["skipped"] + occ["failed"] + occ["not_resumed"],
        ),
    }
