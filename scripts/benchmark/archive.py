"""`recall-verify --all` against `openssl dgst -sha256` over the same objects, logs and ledgers.

python -m scripts.benchmark.archive [--store DIR]
"""

import argparse
import os
import tempfile
from pathlib import Path

from scripts.benchmark.paired import DOCTOR, Bench, Command
from scripts.benchmark.store import FULL_OBJECTS, build_store

GOAL = 1.6


def compare(store: Path, objects: int, goal: float | None = None) -> None:
    if not store.exists():
        build_store(store, objects)
    size = sum(path.stat().st_size for path in store.rglob("*") if path.is_file())
    Bench(store, os.environ).compare(
        f"recall-verify --all, {objects:,} objects, {size / 1e6:,.0f} MB, against openssl",
        _verify(store),
        [["find", ".", "-type", "f", "-exec", "openssl", "dgst", "-sha256", "{}", "+"]],
        goal,
    )


def _verify(store: Path) -> Command:
    return [DOCTOR, "recall-verify", "--all", "--strict", "--session-dir", store]


def main(keep: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve()
        compare(folder / "tenth", FULL_OBJECTS // 10)
        compare(folder / "full", FULL_OBJECTS, GOAL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time recall-verify --all.")
    parser.add_argument("--store", type=Path, help="Keep the generated stores here, for reuse.")
    main(parser.parse_args().store)
