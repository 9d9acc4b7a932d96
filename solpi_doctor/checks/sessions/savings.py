"""A mechanism that lost money over a period."""

from collections.abc import Iterator
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons.savings import MECHANISM_COSTS_MORE
from solpi_doctor.checks.registry import check
from solpi_doctor.report.amounts import amount, percent
from solpi_doctor.report.costs import CostFields
from solpi_doctor.system.text import counted

# From here on, the sign of an estimate can be trusted.
_CLEAR_LOSS = 0.02


class PeriodCosts(NamedTuple):
    fields: CostFields
    config_path: str | None


@check("activity")
def check_losses(period: PeriodCosts) -> Iterator[Finding]:
    usage, advice = period.fields.get("usage"), period.fields.get("advice")
    for key, account in period.fields.get("savings", {}).items():
        assert usage
        loss = -(account.share or 0)
        if account.basis != "ran" or loss <= 0 or account.may_be_a_gain:
            continue
        saved, spent, _ = (amount(value or 0, usage) for value in account.in_unit(usage.unit))
        unit = "" if usage.unit == "money" else " tokens"
        is_advised_off = advice is not None and key in advice.changes and not advice.config[key]
        where = period.config_path or "sol-pi.json"
        yield MECHANISM_COSTS_MORE.finding(
            key,
            f"In {counted(account.sessions, 'session')} it saved about {saved}{unit} and spent "
            f"{spent}: a loss of {percent(loss)} of the bill.",
            Remedy(text=f'To do without it, set "{key}": false ({where}).', cost="mechanism-off"),
            severity=None if is_advised_off and loss > _CLEAR_LOSS else "info",
        )
