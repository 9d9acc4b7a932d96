"""The bill: the tokens and the cost of all requests that the logs record."""

from typing import Any, Literal, Self

from solpi_doctor.solpi.savings.bill import Purpose, Sums
from solpi_doctor.solpi.savings.spending import Spending
from solpi_doctor.system.model import Frozen

Unit = Literal["money", "tokens"]


class CostByKind(Frozen):
    input: float
    cache_read: float
    cache_write: float
    output: float


class Billed(Frozen):
    """The four kinds are in tokens. The costs are in dollars, and null if none was recorded."""

    requests: int
    input: int
    cache_read: int
    cache_write: int
    output: int
    cost: float | None
    cost_by_kind: CostByKind | None

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    @classmethod
    def summing(cls, sums: Sums, **more: Any) -> Self:
        by_kind = CostByKind(
            input=rounded(sums.input_cost),
            cache_read=rounded(sums.cache_read_cost),
            cache_write=rounded(sums.cache_write_cost),
            output=rounded(sums.output_cost),
        )
        return cls(
            requests=round(sums.requests),
            input=round(sums.input),
            cache_read=round(sums.cache_read),
            cache_write=round(sums.cache_write),
            output=round(sums.output),
            cost=rounded(sums.cost) if sums.cost > 0 else None,
            cost_by_kind=by_kind if any(by_kind.model_dump().values()) else None,
            **more,
        )


class ModelBill(Billed):
    model: str | None
    purpose: Purpose


class Usage(Billed):
    """`unit` is money if most of the conversation's tokens were paid for by the token.

    `subscriptions` are the providers whose login is one, so that their cost is a list price.
    """

    unit: Unit
    subscriptions: tuple[str, ...]
    models: tuple[ModelBill, ...]


def usage_of(spending: Spending | None) -> Usage | None:
    """None if the logs record no tokens."""
    whole = Sums.of(line.sums for line in spending.bill) if spending else Sums()
    if spending is None or whole.tokens < 1:
        return None
    lines = sorted(spending.bill, key=lambda line: (-line.sums.tokens, line.model, line.purpose))
    return Usage.summing(
        whole,
        unit=_unit(spending),
        subscriptions=spending.subscriptions,
        models=tuple(
            ModelBill.summing(line.sums, model=line.model or None, purpose=line.purpose)
            for line in lines
        ),
    )


def rounded(dollars: float) -> float:
    """Without the noise of summing floats."""
    return round(dollars, 10) + 0.0


def _unit(spending: Spending) -> Unit:
    lines = [line for line in spending.bill if line.purpose == "conversation"]
    paid = sum(
        line.sums.tokens
        for line in lines
        if line.sums.cost > 0 and line.provider not in spending.subscriptions
    )
    return "money" if 2 * paid > sum(line.sums.tokens for line in lines) else "tokens"
