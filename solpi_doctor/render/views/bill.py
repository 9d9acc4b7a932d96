"""The bill, by model and by kind of token."""

from collections.abc import Iterator, Sequence

from solpi_doctor.render.session_words import model_section
from solpi_doctor.render.view import Section
from solpi_doctor.report.amounts import dollars, percent, short_count
from solpi_doctor.report.session_summary import ModelUse
from solpi_doctor.report.usage import Billed, ModelBill, Usage
from solpi_doctor.system.text import counted

_KINDS = {
    "input": "Input",
    "cache_read": "Cache read",
    "cache_write": "Cache write",
    "output": "Output",
}
_PURPOSES = {
    "conversation": "conversation",
    "summary": "summaries",
    "reducer": "reducer",
    "other": "other",
}


def bill_sections(usage: Usage | None, models: Sequence[ModelUse]) -> list[Section]:
    if usage is None:
        return [model_section(models)]
    # An empty last cell lets the one before it be aligned as a number.
    headers = ("", "Requests", *_KINDS.values(), "Cost" if usage.cost else "", "")
    return [
        Section(_title(usage), list(_rows(usage)), headers),
        Section("", [(note,) for note in _notes(usage)]),
        model_section([use for use in models if use.failed]),
    ]


def _title(usage: Usage) -> str:
    tokens = counted(usage.tokens, "token")
    if usage.unit == "money":
        return f"The bill: {_cost(usage, usage)} for {tokens}"
    if usage.subscriptions:
        return f"The bill: {tokens}, on a subscription ({', '.join(usage.subscriptions)})"
    return f"The bill: {tokens}; the logs have no prices{' for most' if usage.cost else ''}"


def _rows(usage: Usage) -> Iterator[tuple[str, ...]]:
    by_model: dict[str | None, list[ModelBill]] = {}
    for line in usage.models:
        by_model.setdefault(line.model, []).append(line)
    for model, lines in by_model.items():
        yield (model or "unknown model",)
        for line in sorted(lines, key=lambda line: line.purpose != "conversation"):
            yield _row(f"  {_PURPOSES[line.purpose]}", line, usage)
    if usage.models[1:]:
        yield _row("Total", usage, usage)
    if usage.unit == "money" and usage.cost_by_kind:
        costs = usage.cost_by_kind.model_dump()
        whole = sum(costs.values()) or 1
        yield ("Share of cost", "", *(percent(costs[kind] / whole) for kind in _KINDS), "", "")


def _row(label: str, billed: Billed, usage: Usage) -> tuple[str, ...]:
    tokens = (short_count(getattr(billed, kind)) for kind in _KINDS)
    return (label, f"{billed.requests:,}", *tokens, _cost(billed, usage), "")


def _cost(billed: Billed, usage: Usage) -> str:
    if billed.cost is None:
        return "-" if usage.cost else ""
    return dollars(billed.cost, usage)


def _notes(usage: Usage) -> Iterator[str]:
    if usage.cost is None:
        return
    if usage.subscriptions:
        names = ", ".join(usage.subscriptions)
        yield f"For {names} the cost is the list price, not what the subscription charges."
    if unpriced := sum(line.tokens for line in usage.models if line.cost is None):
        yield f"The cost leaves out {counted(unpriced, 'token')} for which the logs have none."
