"""Dollars, tokens and shares, short enough for a column."""

from solpi_doctor.report.usage import Unit

_POWERS = ((1e9, "B"), (1e6, "M"), (1e3, "k"))


def dollars(amount: float, *, beside: float) -> str:
    """With as many decimals as a bill of `beside` needs."""
    decimals = 2 if beside >= 5 else 3 if beside >= 0.1 else 4
    return f"{'-' * (amount < 0)}${abs(amount):,.{decimals}f}"


def short_count(count: float) -> str:
    for power, letter in _POWERS:
        if abs(count) >= power:
            return f"{count / power:,.{0 if abs(count) >= 100 * power else 1}f}{letter}"
    return f"{round(count)}"


def amount(value: float, unit: Unit, *, beside: float) -> str:
    return dollars(value, beside=beside) if unit == "money" else short_count(value)


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"
