"""Dollars, tokens and shares in words, short enough for a column."""

from solpi_doctor.report.usage import Usage

_POWERS = ((1e9, "B"), (1e6, "M"), (1e3, "k"))


def dollars(value: float, usage: Usage) -> str:
    """With as many decimals as this bill needs."""
    bill = usage.cost or 0
    decimals = 0 if bill >= 1000 else 2 if bill >= 5 else 3 if bill >= 0.1 else 4
    return f"${value:,.{decimals}f}"


def short_count(count: float) -> str:
    for power, letter in _POWERS:
        if count >= power:
            return f"{count / power:,.{0 if count >= 100 * power else 1}f}{letter}"
    return f"{round(count)}"


def amount(value: float, usage: Usage, *, signed: bool = False) -> str:
    """In the bill's unit."""
    size = dollars(abs(value), usage) if usage.unit == "money" else short_count(abs(value))
    if not size.strip("$0."):
        return size
    return f"-{size}" if value < 0 else f"+{size}" if signed else size


def percent(share: float) -> str:
    return "<1%" if 0 < share < 0.005 else f"{share:.0%}"


def signed_percent(share: float) -> str:
    return f"{share:+.0%}" if abs(share) > 0.005 else "0%"
