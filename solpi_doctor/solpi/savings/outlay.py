"""The units of an account."""

from collections.abc import Iterable
from operator import add, sub
from typing import NamedTuple

from solpi_doctor.solpi.savings.bill import Figure, Prices


class Outlay(NamedTuple):
    """The reducer's tokens are apart from `cost` and `tokens`, since the log gives them no price.
    Another session may."""

    cost: Figure = 0
    tokens: Figure = 0
    reducer_input: Figure = 0
    reducer_output: Figure = 0

    @staticmethod
    def of(parts: Iterable["Outlay"]) -> "Outlay":
        return Outlay(*map(sum, zip(*parts, strict=True)))

    def plus(self, other: "Outlay") -> "Outlay":
        return Outlay._make(map(add, self, other))

    def less(self, other: "Outlay") -> "Outlay":
        return Outlay._make(map(sub, self, other))

    def in_money(self, reducer: Prices) -> float:
        return self.cost + self.reducer_input * reducer.input + self.reducer_output * reducer.output

    def in_tokens(self) -> float:
        return self.tokens + self.reducer_input + self.reducer_output


class Account(NamedTuple):
    """`doubt` is how far the net would move with what the log cannot show."""

    sessions: int = 0
    saved: Outlay = Outlay()
    spent: Outlay = Outlay()
    doubt: Outlay = Outlay()

    def plus(self, other: "Account") -> "Account":
        return Account(self.sessions + other.sessions, *map(Outlay.plus, self[1:], other[1:]))
