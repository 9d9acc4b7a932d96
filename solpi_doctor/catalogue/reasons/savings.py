"""Reasons about what the mechanisms cost."""

from solpi_doctor.catalogue.finding import Reason

MECHANISM_COSTS_MORE = Reason(
    code="MECHANISM_COSTS_MORE",
    severity="warning",
    title="A mechanism spent more than it saved",
    meaning="A mechanism can work and still lose money. Its tool is declared in every request, a "
    "placeholder or a compaction has the prompt cache written again, and the reducer makes calls "
    "of its own. Short sessions end before that is earned back.",
    impact="The bill is higher than it would be with the mechanism off.",
    detection="`status --since` plays the logged requests again without the mechanism. It is a "
    "warning if the loss is over 2% of the bill, the mechanism is still on, and the advice is to "
    "turn it off. Otherwise it is info. The figure is an estimate.",
    steps=(
        "Turn the mechanism off in sol-pi.json, unless you want it for a smaller context.",
        "For the reducer, a cheaper `evidencePreservingReducerModel` may be enough. For OCC, try "
        "the `cacheWriteReadRatio` that the advice gives.",
    ),
    confirm="solpi-doctor status --since 30d",
)
