"""Each mechanism's account as bars, and the advice."""

import json
from collections.abc import Iterator, Sequence

from solpi_doctor.render.install_words import MECHANISM_NAMES
from solpi_doctor.render.view import Section
from solpi_doctor.report.advice import LEAST_SESSIONS, ConfigAdvice
from solpi_doctor.report.amounts import amount, signed_percent
from solpi_doctor.report.savings import Figures
from solpi_doctor.report.status import StatusReport
from solpi_doctor.report.usage import Usage
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK, REDUCER
from solpi_doctor.system.text import counted

_BAR_COLUMNS = 16
# A smaller share does not fill the bar, so that a trifle looks like one.
_LEAST_FULL_SHARE = 0.2
_TRIFLE = 0.005
_ASSUMPTION = "These are estimates, which assume that the model would have acted the same."

_Named = tuple[str, Figures]


def savings_sections(report: StatusReport) -> list[Section]:
    usage, savings = report.usage, report.savings
    if usage is None or not savings:
        return []
    ran: list[_Named] = []
    would_have: list[_Named] = []
    for key, account in savings.items():
        name = MECHANISM_NAMES[key]
        if account.basis != "unknown":
            (ran if account.basis == "ran" else would_have).append((name, account))
        if account.would_have and abs(account.would_have.share or 0) > _TRIFLE:
            would_have.append((name, account.would_have))
    if ran[1:] and report.savings_together:
        ran.append(("Together", report.savings_together))
    shares = [figures.share or 0 for _, figures in (*ran, *would_have)]
    unit = "" if usage.unit == "money" else ", in tokens"
    titled = {
        f"What each mechanism saved{unit}": ran,
        f"What {'it' if ran else 'SoL-Pi'} would have saved where it did not run{unit}": would_have,
    }
    headers = ("", "Saved", "Spent", "Net", "Of bill", "")
    return [
        *(
            Section(title, [_row(*row, usage, shares) for row in rows], headers, verbatim=True)
            for title, rows in titled.items()
        ),
        Section("", [(" ".join(_notes(report, usage)),)]),
    ]


def _row(name: str, figures: Figures, usage: Usage, shares: Sequence[float]) -> tuple[str, ...]:
    saved, spent, net = figures.in_unit(usage.unit)
    share = figures.share or 0
    return (
        name,
        *("" if value is None else amount(value, usage) for value in (saved, spent)),
        amount(net or 0, usage, signed=True),
        signed_percent(share),
        _bar(share, shares),
    )


def _bar(share: float, shares: Sequence[float]) -> str:
    """A loss goes left of the axis, and a gain right. All bars have one scale."""
    worst, best = -min(0, *shares), max(0, *shares)
    columns_per_share = _BAR_COLUMNS / max(worst + best, _LEAST_FULL_SHARE)
    drawn = "#" * _columns(abs(share), columns_per_share)
    loss, gain = (drawn, "") if share < 0 else ("", drawn)
    return f"{loss.rjust(_columns(worst, columns_per_share))}|{gain}"


def _columns(share: float, columns_per_share: float) -> int:
    return max(1, round(share * columns_per_share)) if share > _TRIFLE else 0


def _notes(report: StatusReport, usage: Usage) -> Iterator[str]:
    savings = report.savings
    if any(account.basis != "unknown" for account in savings.values()):
        yield _ASSUMPTION
        if sum(account.basis == "ran" for account in savings.values()) > 1:
            yield "Each net is with the others on, so the nets do not add up."
        if usage.unit == "tokens":
            yield "A cached token counts like any other, so a lost cache does not show."
        elif any(account.net_is_at_least for account in savings.values()):
            yield "The reducer's model has no price in the logs, and is priced like yours."
        if between := savings[REDUCER].share_between:
            least, most = map(signed_percent, between)
            yield (
                f"Where it did not run, the reducer's net would have been {least} to {most} of "
                "the bill, depending on the size of its receipts."
            )
        if savings[OCC].basis == "unknown":
            yield "What OCC would do, a log without it cannot tell."
    if report.sessions_too_long:
        yield f"No account is made of {counted(report.sessions_too_long, 'very long session')}."
    if report.period is None:
        yield "For advice, run `solpi-doctor status --since 30d`."
    elif report.advice is None:
        yield f"Advice needs at least {LEAST_SESSIONS} sessions."


def advice_sections(report: StatusReport) -> list[Section]:
    advice, usage = report.advice, report.usage
    if advice is None or usage is None:
        return []
    if report.without_solpi and not advice.changes:
        return [Section("Advice", [("By these figures, SoL-Pi would not pay here.",)])]
    lines = json.dumps(advice.config, indent=2).splitlines()
    return [
        Section("Advice", [("-", note) for note in _advice(advice, usage, report.without_solpi)]),
        Section("sol-pi.json", [(line,) for line in lines], verbatim=True),
    ]


def _advice(advice: ConfigAdvice, usage: Usage, without_solpi: bool) -> Iterator[str]:
    switches = "; ".join(
        f"turn {word} {', '.join(names)}"
        for word, state in (("on", True), ("off", False))
        if (
            names := [MECHANISM_NAMES[key] for key in advice.changes if advice.config[key] == state]
        )
    )
    if switches:
        lead = f"Install SoL-Pi and {switches}." if without_solpi else f"T{switches[1:]}."
    else:
        lead = "Keep the mechanisms as they are."
    net = advice.net if usage.unit == "money" else advice.net_tokens
    if net and abs(advice.share) > _TRIFLE:
        size = amount(abs(net), usage) + ("" if usage.unit == "money" else " tokens")
        verb = f"saved {size}" if net > 0 else f"cost {size} more"
        lead += (
            f" With this config the period would have {verb}, {abs(advice.share):.0%} of the bill."
        )
    yield lead
    turned_on = [key for key in advice.changes if advice.config[key]]
    if advice.logs_go_to:
        sends = f"The reducer sends your build and test logs to {advice.logs_go_to}."
        caution = " Leave it off unless they may go there, and you have a login for that model."
        yield sends + caution * (REDUCER in turned_on)
    if FUSION in turned_on:
        yield (
            "Fusion's figure is for a model that fuses each command after an edit. Extensions that "
            "guard bash do not see a fused command, so run `solpi-doctor` once it is on."
        )
    if PACK in turned_on:
        yield "Packing's figure is for a model that recalls nothing."
    if advice.ratio_from:
        yield f"The ratio comes from the prices of {advice.ratio_from}."
