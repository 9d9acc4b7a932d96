"""The sol-pi.json that a period's figures support."""

from typing import Any

from solpi_doctor.report.savings import Valuation, reducer_route
from solpi_doctor.report.usage import rounded
from solpi_doctor.solpi.config.file import DEFAULTS, MECHANISMS, REDUCER, ROUTE_KEYS
from solpi_doctor.solpi.config.rules import RATIO
from solpi_doctor.solpi.savings.outlay import Outlay
from solpi_doctor.solpi.savings.spending import Spending
from solpi_doctor.solpi.savings.turns import BITS, CONFIGS
from solpi_doctor.system.model import Frozen

LEAST_SESSIONS = 5
# Each switch must gain this share of the bill, which is about the error of an estimate.
_WORTH_A_CHANGE = 0.01


class ConfigAdvice(Frozen):
    """`config` holds the keys to set in sol-pi.json, and `changes` the mechanisms that it switches.

    `net` and `net_tokens` are how much less than the bill it would have cost, and `share` is that
    over the bill. `ratio_from` is the model whose prices give its `cacheWriteReadRatio`. If it has
    the reducer on, `logs_go_to` is the model to which that sends build and test logs.
    """

    config: dict[str, bool | int | float | str]
    changes: tuple[str, ...]
    net: float | None
    net_tokens: int
    share: float
    ratio_from: str | None
    logs_go_to: str | None


def advise(
    spending: Spending, valuation: Valuation, now: dict[str, Any] | None
) -> ConfigAdvice | None:
    """`now` is the config in effect, or None if this machine has none."""
    if spending.replayed < LEAST_SESSIONS or not valuation.bill:
        return None
    present = _present(spending, now)
    fixed = _undecidable(spending, valuation)

    def burden(config: int) -> float:
        changes = (config ^ present).bit_count()
        margin = changes * _WORTH_A_CHANGE * valuation.bill
        return valuation.value(spending.by_config[config]) + margin

    best = min((config for config in CONFIGS if not (config ^ present) & fixed), key=burden)
    gain = Outlay().less(spending.by_config[best])
    config: dict[str, Any] = {"version": 1} | {key: bool(best & bit) for key, bit in BITS.items()}
    ratio_from, ratio = _ratio(spending)
    if ratio_from:
        config[RATIO] = ratio
    if config[REDUCER]:
        config |= _route(spending, now)
    return ConfigAdvice(
        config=config,
        changes=tuple(key for key in MECHANISMS if (best ^ present) & BITS[key]),
        net=None if valuation.usage.cost is None else rounded(gain.in_money(valuation.reducer)),
        net_tokens=round(gain.in_tokens()),
        share=round(valuation.value(gain) / valuation.bill, 6),
        ratio_from=ratio_from,
        logs_go_to=reducer_route(config) if config[REDUCER] else None,
    )


def _present(spending: Spending, now: dict[str, Any] | None) -> int:
    """Without a config, the mechanisms that ran in most sessions."""
    if now is not None:
        return sum(bit for key, bit in BITS.items() if now.get(key))
    usual = (
        key for key, account in spending.on.items() if 2 * account.sessions > spending.replayed
    )
    return sum(BITS[key] for key in usual)


def _undecidable(spending: Spending, valuation: Valuation) -> int:
    if account := spending.on.get(REDUCER):
        return BITS[REDUCER] * valuation.hangs_on_a_price(REDUCER, account)
    least, most = valuation.only_a_range(spending.off[REDUCER]) or (0, 0)
    return BITS[REDUCER] * (least < 0 < most)


def _route(spending: Spending, now: dict[str, Any] | None) -> dict[str, Any]:
    """Always spelled out, so that the file itself says where logs go."""
    called = [line.model for line in spending.bill if line.purpose == "reducer"]
    if now is None and called and all(parts := called[-1].partition("/")[::2]):
        return dict(zip(ROUTE_KEYS, parts, strict=True))
    return {key: (now or {}).get(key, DEFAULTS[key]) for key in ROUTE_KEYS}


def _ratio(spending: Spending) -> tuple[str | None, float]:
    """Of the model that cost most. Where writing is free, a lost prefix is paid for as input."""
    lines = (line for line in spending.bill if line.purpose == "conversation")
    line = max(lines, key=lambda line: line.sums.cost)
    sums = line.sums
    cost, tokens = sums.cache_write_cost, sums.cache_write
    if not cost:
        cost, tokens = sums.input_cost, sums.input
    if min(cost, sums.cache_read_cost) < 1e-12 or min(tokens, sums.cache_read) < 1:
        return None, 0
    return line.model or None, round(cost / tokens / (sums.cache_read_cost / sums.cache_read), 2)
