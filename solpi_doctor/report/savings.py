"""Each mechanism's account: what it saved, what it spent, and the net."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, Self

from solpi_doctor.report.usage import Unit, Usage, rounded
from solpi_doctor.solpi.config.file import DEFAULTS, MECHANISMS, REDUCER
from solpi_doctor.solpi.savings.bill import Prices, prices_of
from solpi_doctor.solpi.savings.outlay import Account, Outlay
from solpi_doctor.solpi.savings.spending import Spending
from solpi_doctor.system.model import Frozen

# One figure is given only if its doubt is within one of these, as a share of itself or of the bill.
_DOUBT_OF_NET, _DOUBT_OF_BILL = 0.15, 0.01


class Figures(Frozen):
    """Estimates, in dollars and in tokens of any kind. `share` is the net over the bill, in the
    bill's unit. With `net_is_at_least`, the reducer's model has no price in the logs, and its
    calls are priced as the conversation's."""

    sessions: int = 0
    saved: float | None = None
    spent: float | None = None
    net: float | None = None
    saved_tokens: int | None = None
    spent_tokens: int | None = None
    net_tokens: int | None = None
    share: float | None = None
    net_is_at_least: bool = False

    def in_unit(self, unit: Unit) -> tuple[float | None, float | None, float | None]:
        if unit == "money":
            return self.saved, self.spent, self.net
        return self.saved_tokens, self.spent_tokens, self.net_tokens


class Savings(Figures):
    """`basis` is `ran` for the sessions that have a sign of the mechanism, and `would_have` if
    none has. Where only some have, `would_have` holds the figures of the others."""

    basis: Literal["ran", "would_have", "unknown"]
    would_have: Figures | None = None
    # In place of figures for the sessions without it: the range of its net, over the bill.
    share_between: tuple[float, float] | None = None
    # It shows a loss, which a cheaper reducer's model would turn into a gain.
    may_be_a_gain: bool = False


@dataclass(frozen=True)
class Valuation:
    """Puts an outlay in the bill's unit."""

    usage: Usage
    bill: float
    reducer: Prices
    is_reducer_priced: bool

    @classmethod
    def of(cls, spending: Spending, usage: Usage, config: Mapping[str, Any] | None) -> Self:
        called = {line.model for line in spending.bill if line.purpose == "reducer"}
        models = called or {reducer_route(config)}
        known = prices_of(line for line in spending.bill if line.model in models)
        return cls(
            usage=usage,
            bill=(usage.cost or 0) if usage.unit == "money" else usage.tokens,
            reducer=known or prices_of(spending.bill) or Prices(),
            is_reducer_priced=known is not None,
        )

    def value(self, outlay: Outlay) -> float:
        return outlay.in_money(self.reducer) if self.usage.unit == "money" else outlay.in_tokens()

    def hangs_on_a_price(self, key: str, account: Account) -> bool:
        """Whether it loses only by the price that is assumed for the reducer's model."""
        is_assumed = key == REDUCER and self.usage.unit == "money" and not self.is_reducer_priced
        net = account.saved.less(account.spent)
        return is_assumed and self.value(net) < 0 < net.cost

    def only_a_range(self, account: Account) -> tuple[float, float] | None:
        """The least and the most of its net over the bill, where no one figure would be close."""
        net, doubt = self.value(account.saved.less(account.spent)), self.value(account.doubt)
        if not self.bill or doubt <= max(_DOUBT_OF_NET * abs(net), _DOUBT_OF_BILL * self.bill):
            return None
        return round((net - doubt) / self.bill, 6), round((net + doubt) / self.bill, 6)

    def together(self, spending: Spending) -> Figures:
        """The net of all that ran. It is not the sum of their nets, since they overlap."""
        whole = self.figures("", Account(spending.replayed, spending.together))
        return whole.but(saved=None, spent=None, saved_tokens=None, spent_tokens=None)

    def figures(self, key: str, account: Account) -> Figures:
        saved, spent = account.saved, account.spent
        saved_tokens, spent_tokens = round(saved.in_tokens()), round(spent.in_tokens())
        in_tokens = Figures(
            sessions=account.sessions,
            saved_tokens=saved_tokens,
            spent_tokens=spent_tokens,
            net_tokens=saved_tokens - spent_tokens,
            share=round(self.value(saved.less(spent)) / self.bill, 6) if self.bill else None,
        )
        if self.usage.cost is None:
            return in_tokens
        return in_tokens.but(
            saved=rounded(saved.in_money(self.reducer)),
            spent=rounded(spent.in_money(self.reducer)),
            net=rounded(saved.less(spent).in_money(self.reducer)),
            net_is_at_least=key == REDUCER and spent_tokens > 0 and not self.is_reducer_priced,
        )


def reducer_route(config: Mapping[str, Any] | None) -> str:
    values = DEFAULTS | dict(config or {})
    return f"{values[f'{REDUCER}Provider']}/{values[f'{REDUCER}Model']}"


def savings_of(spending: Spending, valuation: Valuation) -> dict[str, Savings]:
    return {key: _savings(key, spending, valuation) for key in MECHANISMS}


def _savings(key: str, spending: Spending, valuation: Valuation) -> Savings:
    on, off = spending.on.get(key), spending.off.get(key)
    between = off and valuation.only_a_range(off)
    would_have = valuation.figures(key, off) if off and not between else None
    if on:
        return Savings(
            **valuation.figures(key, on).model_dump(),
            basis="ran",
            would_have=would_have,
            share_between=between,
            may_be_a_gain=valuation.hangs_on_a_price(key, on),
        )
    if would_have:
        return Savings(**would_have.model_dump(), basis="would_have")
    return Savings(basis="unknown", share_between=between)
