"""What one session or many cost. It holds no content, and travels in bundles."""

from collections.abc import Sequence
from typing import Self

from solpi_doctor.pi.subscriptions import subscribed_providers
from solpi_doctor.solpi.savings.bill import Bill, BillLine
from solpi_doctor.system.model import Frozen


class Spending(Frozen):
    """`subscriptions` are those of the bill's providers that are not paid by the token."""

    bill: tuple[BillLine, ...] = ()
    subscriptions: tuple[str, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Self], agent_dir: str) -> Self:
        bill = Bill()
        for part in parts:
            bill.add(part.bill)
        lines = bill.lines()
        providers = {line.provider for line in lines} & subscribed_providers(agent_dir)
        return cls(bill=lines, subscriptions=tuple(sorted(providers)))
