"""What one session or many cost. It holds no content, and travels in bundles."""

from collections.abc import Iterable, Sequence
from typing import Self

from solpi_doctor.pi.subscriptions import subscribed_providers
from solpi_doctor.solpi.savings.bill import Bill, BillLine
from solpi_doctor.solpi.savings.outlay import Account, Outlay
from solpi_doctor.system.model import Frozen


class Spending(Frozen):
    """`subscriptions` are those of the bill's providers that are not paid by the token.

    `on` and `off` have, by config key, the accounts of the sessions in which it was so.
    `replayed` counts the sessions that have accounts, and `too_long` those past the limit.
    `together` is how much more than the bill the sessions would have cost without SoL-Pi.
    `by_config` is how much more than the bill each config would have cost, for a period only.
    """

    bill: tuple[BillLine, ...] = ()
    subscriptions: tuple[str, ...] = ()
    replayed: int = 0
    too_long: int = 0
    on: dict[str, Account] = {}  # noqa: RUF012
    off: dict[str, Account] = {}  # noqa: RUF012
    together: Outlay = Outlay()
    by_config: tuple[Outlay, ...] = ()

    @classmethod
    def of(cls, parts: Sequence[Self], agent_dir: str) -> Self:
        bill = Bill()
        for part in parts:
            bill.add(part.bill)
        lines = bill.lines()
        providers = {line.provider for line in lines} & subscribed_providers(agent_dir)
        by_config = zip(*(part.by_config for part in parts if part.by_config), strict=True)
        return cls(
            bill=lines,
            subscriptions=tuple(sorted(providers)),
            replayed=sum(part.replayed for part in parts),
            too_long=sum(part.too_long for part in parts),
            on=_merged(part.on for part in parts),
            off=_merged(part.off for part in parts),
            together=Outlay.of(part.together for part in parts),
            by_config=tuple(map(Outlay.of, by_config)),
        )


def _merged(accounts: Iterable[dict[str, Account]]) -> dict[str, Account]:
    merged: dict[str, Account] = {}
    for by_key in accounts:
        for key, account in by_key.items():
            merged[key] = merged[key].plus(account) if key in merged else account
    return merged
