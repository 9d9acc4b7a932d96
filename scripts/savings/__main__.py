"""Holds the accounts of `status` against the true difference that each mechanism makes.

python -m scripts.savings CHECKOUT --logs DIR [--pi VERSION] [--seeds FIRST LAST]

A run that DIR has is not played again, and every task in DIR is scored.
"""

import argparse
from pathlib import Path

from scripts.savings.play import RUNS, play
from scripts.savings.score import print_scores
from scripts.savings.tasks import task_of

parser = argparse.ArgumentParser(description="Measure the accuracy of the mechanisms' accounts.")
parser.add_argument("checkout", type=Path, help="A real SoL-Pi.")
parser.add_argument("--logs", type=Path, required=True, help="Keep each run's log here.")
parser.add_argument("--pi", default="1.11.0", help="A Pi that scripts/test has set up.")
parser.add_argument("--seeds", type=int, nargs=2, default=(100, 123), metavar=("FIRST", "LAST"))
parser.add_argument("--misses", action="store_true", help="List each estimate that is too far off.")
options = parser.parse_args()

for seed in range(options.seeds[0], options.seeds[1] + 1):
    for name, on in RUNS.items():
        kept = options.logs / str(seed) / name
        if not (kept / "truth.json").exists():
            play(task_of(seed), on, options.checkout.resolve(), options.pi, kept)
print_scores(options.logs, with_misses=options.misses)
