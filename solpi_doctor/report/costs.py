"""All that `status` says of money: the bill, the accounts and the advice."""

from typing import Any, TypedDict

from solpi_doctor.report.advice import ConfigAdvice, advise
from solpi_doctor.report.savings import Figures, Savings, Valuation, savings_of
from solpi_doctor.report.usage import Usage, usage_of
from solpi_doctor.solpi.savings.spending import Spending


class CostFields(TypedDict, total=False):
    """Fields of the report of `status`."""

    usage: Usage | None
    savings: dict[str, Savings]
    savings_together: Figures | None
    sessions_too_long: int
    advice: ConfigAdvice | None


def cost_fields(spending: Spending | None, config: dict[str, Any] | None) -> CostFields:
    """`config` is the one in effect, or None if this machine has none."""
    usage = usage_of(spending)
    if spending is None or usage is None:
        return {}
    valuation = Valuation.of(spending, usage, config)
    return {
        "usage": usage,
        "savings": savings_of(spending, valuation),
        "savings_together": valuation.together(spending) if spending.on else None,
        "sessions_too_long": spending.too_long,
        "advice": advise(spending, valuation, config) if spending.by_config else None,
    }
