"""Comparing each account with the difference between two true bills."""

import json
import statistics
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from scripts.savings.play import LETTERS
from tests.support.session_logs import session_status

# The letter of a mechanism, the run with it, the run without, and the one whose log is read.
COMPARISONS = {
    "Fusion, on": ("F", "F", "none", "F"),
    "Fusion, off": ("F", "F", "none", "none"),
    "Packing, on": ("P", "P", "none", "P"),
    "Packing, off": ("P", "P-unrecalled", "none", "none"),
    "Reducer, on": ("R", "R", "none", "R"),
    "Reducer, off": ("R", "R", "none", "none"),
    "OCC, on": ("O", "O", "none", "O"),
    "Fusion, on beside two": ("F", "FPR", "PR", "FPR"),
    "Fusion, off beside two": ("F", "FPR", "PR", "PR"),
    "Packing, on beside two": ("P", "FPR", "FR", "FPR"),
    "Packing, off beside two": ("P", "FPR", "FR", "FR"),
    "Reducer, on beside two": ("R", "FPR", "FP", "FPR"),
    "Reducer, off beside two": ("R", "FPR", "FP", "FP"),
    "OCC, on beside three": ("O", "FPRO", "FPR", "FPRO"),
    "All four together": ("", "FPRO", "none", "FPRO"),
    "Packing, off, model recalls": ("P", "P", "none", "none"),
}


class Estimate(NamedTuple):
    task: str
    net: float
    true: float
    bill: float

    @property
    def error(self) -> float:
        return abs(self.net - self.true) / self.bill

    @property
    def is_close(self) -> bool:
        return abs(self.net - self.true) <= max(0.15 * abs(self.true), 0.01 * self.bill)

    @property
    def has_wrong_sign(self) -> bool:
        return abs(self.true) > 0.02 * self.bill and self.net * self.true <= 0


@cache
def _report(run: Path):
    return session_status(next(run.glob("*.jsonl")))


def _truth(run: Path) -> dict:
    return json.loads((run / "truth.json").read_text())


def estimate(task: Path, comparison: str, unit: str = "cost") -> Estimate | None:
    """None where the doctor gives no one figure."""
    letter, with_it, without, read = COMPARISONS[comparison]
    report = _report(task / read)
    figures = report.savings[LETTERS[letter]] if letter else report.savings_together
    bills = {run: _truth(task / run)[unit] for run in (with_it, without)}
    net = figures.net if unit == "cost" else figures.net_tokens
    if net is None:
        return None
    return Estimate(task.name, net, bills[without] - bills[with_it], bills[read])


def range_holds(task: Path, comparison: str) -> bool | None:
    """Whether the truth is in the range that the doctor gives in place of a figure, if it does."""
    letter, with_it, without, read = COMPARISONS[comparison]
    between = letter and _report(task / read).savings[LETTERS[letter]].share_between
    if not between:
        return None
    costs = {run: _truth(task / run)["cost"] for run in (with_it, without)}
    return between[0] <= (costs[without] - costs[with_it]) / costs[read] <= between[1]


def _finished(logs: Path, comparison: str) -> Iterator[Path]:
    for task in sorted(logs.iterdir(), key=lambda task: int(task.name)):
        if all(_truth(task / run)["is_finished"] for run in COMPARISONS[comparison][1:]):
            yield task


def print_scores(logs: Path, *, with_misses: bool) -> None:
    runs = [truth.parent for truth in logs.glob("*/*/truth.json")]
    exact = sum(_report(run).usage.tokens == _truth(run)["tokens"] for run in runs)
    print(f"The bill has the true tokens in {exact} of {len(runs)} runs.")
    print(f"{'':28}tasks given  losses  close  in tokens  wrong sign  error: median, worst")
    for comparison in COMPARISONS:
        tasks = list(_finished(logs, comparison))
        found, in_tokens = (
            [one for task in tasks if (one := estimate(task, comparison, unit))]
            for unit in ("cost", "tokens")
        )
        errors = [one.error for one in found]
        print(
            f"{comparison:28}{len(tasks):5}{len(found):6}{sum(one.true < 0 for one in found):8}"
            f"{sum(one.is_close for one in found):7}"
            f"{sum(one.is_close for one in in_tokens):11}"
            f"{sum(one.has_wrong_sign for one in found):12}"
            f"{statistics.median(errors):15.1%}{max(errors):7.1%}"
        )
        ranges = [holds for task in tasks if (holds := range_holds(task, comparison)) is not None]
        if ranges:
            print(f"  {len(ranges)} have a range, and {sum(ranges)} of those hold the truth")
        for one in found:
            if with_misses and not one.is_close:
                print(f"  {one.task}: {one.net / one.bill:+.1%}, truly {one.true / one.bill:+.1%}")
