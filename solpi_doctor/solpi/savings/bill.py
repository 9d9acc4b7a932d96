"""Adding up what the logs record for each request, by model and by what it was for."""

from collections import defaultdict
from collections.abc import Iterable
from operator import add
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import Field

from solpi_doctor.pi.sessions.usage import TokenUsage
from solpi_doctor.system.model import Frozen

# `other` is a tool's own request, or one that Pi makes in the background.
Purpose = Literal["conversation", "summary", "reducer", "other"]
# The bounds keep the arithmetic finite, whatever a bundle holds.
Figure = Annotated[float, Field(ge=-1e60, le=1e60)]
Sum = Annotated[float, Field(ge=0, le=1e60)]
# Where every uncached token was a cache write, no price of plain input is recorded.
_WRITE_PREMIUM = 1.25


class Sums(NamedTuple):
    """`cost` is Pi's total, which is not the sum of the four costs if the provider gave it."""

    requests: Sum = 0
    input: Sum = 0
    cache_read: Sum = 0
    cache_write: Sum = 0
    output: Sum = 0
    input_cost: Sum = 0
    cache_read_cost: Sum = 0
    cache_write_cost: Sum = 0
    output_cost: Sum = 0
    cost: Sum = 0

    @property
    def tokens(self) -> float:
        return self.input + self.cache_read + self.cache_write + self.output

    @classmethod
    def of(cls, parts: Iterable[Self]) -> Self:
        return cls(*map(sum, zip(*parts, strict=True)))


class BillLine(Frozen):
    """`model` is empty where the log names none."""

    model: str
    purpose: Purpose
    sums: Sums

    @property
    def provider(self) -> str:
        return self.model.partition("/")[0]


class Prices(NamedTuple):
    """Of one token. `uncached` is what a token of the prompt costs that is not read from the
    cache, be it as input or as a cache write."""

    cache_read: float = 0.0
    uncached: float = 0.0
    input: float = 0.0
    output: float = 0.0


class Bill:
    def __init__(self) -> None:
        self._sums: defaultdict[tuple[str, Purpose], list[float]] = defaultdict(_zeros)

    def charge(self, model: str, purpose: Purpose, usage: TokenUsage | None) -> None:
        sums = self._sums[model, purpose]
        sums[0] += 1
        if usage is None:
            return
        # Spelled out, since this runs for every request of every log.
        sums[1] += usage.input
        sums[2] += usage.cache_read
        sums[3] += usage.cache_write
        sums[4] += usage.output
        if (cost := usage.cost) and cost.total:
            sums[5] += cost.input
            sums[6] += cost.cache_read
            sums[7] += cost.cache_write
            sums[8] += cost.output
            sums[9] += cost.total

    def add(self, lines: Iterable[BillLine]) -> None:
        for line in lines:
            sums = self._sums[line.model, line.purpose]
            sums[:] = map(add, sums, line.sums)

    def lines(self) -> tuple[BillLine, ...]:
        return tuple(
            BillLine(model=model, purpose=purpose, sums=Sums(*sums))
            for (model, purpose), sums in self._sums.items()
        )


def _zeros() -> list[float]:
    return [0.0] * len(Sums._fields)


def prices_of(lines: Iterable[BillLine]) -> Prices | None:
    """The mean of what was paid on those lines that have a cost."""
    paid = Sums.of(line.sums for line in lines if line.sums.cost > 0)
    if paid.tokens < 1:
        return None
    itemised = paid.input_cost + paid.cache_read_cost + paid.cache_write_cost + paid.output_cost
    if itemised <= 0:
        return Prices(*[paid.cost / paid.tokens] * len(Prices._fields))

    def price(cost: float, tokens: float) -> float:
        return cost / itemised * paid.cost / tokens if tokens >= 1 else 0.0

    uncached = price(paid.input_cost + paid.cache_write_cost, paid.input + paid.cache_write)
    return Prices(
        cache_read=price(paid.cache_read_cost, paid.cache_read),
        uncached=uncached,
        input=price(paid.input_cost, paid.input) or uncached / _WRITE_PREMIUM,
        output=price(paid.output_cost, paid.output),
    )
