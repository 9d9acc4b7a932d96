"""The peak memory of the commands that meet the largest inputs. These take 8 GB of disk.

python -m scripts.benchmark.memory [--store DIR] [COMMAND...]
"""

import argparse
import os
import tempfile
from collections.abc import Callable, Collection
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from scripts.benchmark.logs import log_of_branching_calls
from scripts.benchmark.paired import DOCTOR, Bench, Command
from scripts.benchmark.store import build_store

GOAL_MB = 200
MANY_OBJECTS = 200_000
OBJECTS_OF_ONE_SESSION = 80_000
LOG_BYTES = 500_000_000


def _measure(bench: Bench, name: str, command: Command, status: int = 0) -> None:
    """One run is enough for a peak."""
    seconds, megabytes = bench.run(command, status)
    verdict = "met" if megabytes <= GOAL_MB else "MISSED"
    print(
        f"{name}\n  {seconds:.1f} s  {megabytes:.0f} MB  goal {GOAL_MB} MB: {verdict}", flush=True
    )


def _apart(build: Callable[..., object], *arguments: object, **options: object) -> None:
    """A command's peak would else begin at that of the process that built its input."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(build, *arguments, **options).result()


def _store(folder: Path, objects: int, per_session: int) -> Path:
    """The objects are the smallest that SoL-Pi keeps."""
    if not folder.exists():
        _apart(build_store, folder, objects, per_session=per_session, mean_bytes=0)
    return folder


def _recall_verify(bench: Bench, _: Path) -> None:
    store = _store(bench.cwd / "many", MANY_OBJECTS, per_session=50)
    _measure(
        bench,
        f"recall-verify --all --json, {MANY_OBJECTS:,} objects",
        [DOCTOR, "recall-verify", "--all", "--json", "--strict", "--root", store],
    )


def _bundle(bench: Bench, scratch: Path) -> None:
    store = _store(bench.cwd / "one-session", OBJECTS_OF_ONE_SESSION, OBJECTS_OF_ONE_SESSION)
    log = next(store.glob("*.jsonl"))
    _measure(
        bench,
        f"bundle --static, one session with {OBJECTS_OF_ONE_SESSION:,} objects",
        [DOCTOR, "bundle", "--static", "--session", log, "--out", scratch / "bundle.json"],
        status=1,  # It finds no Pi.
    )


def _status(bench: Bench, _: Path) -> None:
    log = bench.cwd / "branching.jsonl"
    if not log.exists():
        _apart(log_of_branching_calls, log, LOG_BYTES)
    _measure(
        bench,
        f"status --static, {LOG_BYTES / 1e6:.0f} MB of branching fused edits",
        [DOCTOR, "status", "--static", "--session", log],
    )


_ROWS = {"recall-verify": _recall_verify, "bundle": _bundle, "status": _status}


def main(keep: Path | None = None, commands: Collection[str] = ()) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            (keep or Path(scratch)).resolve(), {**os.environ, "HOME": scratch, "PATH": ""}
        )
        for command in commands or _ROWS:
            _ROWS[command](bench, Path(scratch))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Measure peak memory on very large inputs.")
    parser.add_argument("--store", type=Path, help="Keep the generated inputs here, for reuse.")
    parser.add_argument("commands", nargs="*", help=f"Any of {', '.join(_ROWS)}; else all.")
    arguments = parser.parse_args()
    main(arguments.store, arguments.commands)
