"""`status --static` against `jq -c .type`, and `search` against `grep -riF`.

python -m scripts.benchmark.sessions [--store DIR]
"""

import argparse
import json
import os
import tempfile
from itertools import count
from pathlib import Path

from scripts.benchmark.paired import DOCTOR, Bench
from scripts.benchmark.store import FULL_OBJECTS, build_log_of_short_lines, build_store

LOG_BYTES = 200_000_000
STATUS_GOAL = 1.0
SEARCH_GOAL = 2.0
# None fills a page of hits, so the whole store is read. grep is quicker with a longer text.
NEEDLES = ("segfault", "OUTPUT number 1777", "错误信息")

_LOG_BYTES_PER_OBJECT = 30_000
_CAPTURES = Path(__file__).parents[2] / "tests" / "captures" / "1.10.0"


def _log_of_large_outputs(folder: Path, size: int) -> Path:
    objects = size // _LOG_BYTES_PER_OBJECT
    if not folder.exists():
        build_store(folder, objects, per_session=objects)
    return next(folder.glob("*.jsonl"))


def _log_of_recordings(path: Path, size: int) -> Path:
    """Every recording, over and over, as one branch. Most of its lines are short."""
    logs = sorted(_CAPTURES.glob("*/agent/sessions/*/*.jsonl"))
    lines = [line for log in logs for line in log.read_bytes().split(b"\n")[1:-1]]
    # jq 1.6 refuses a lone surrogate.
    entries = [json.loads(line) for line in lines if b"\\ud" not in line]
    with path.open("w", encoding="ascii") as stream:
        stream.write('{"type":"session","version":3,"id":"recordings","cwd":"/"}\n')
        for number in count():
            if stream.tell() >= size:
                break
            tree = {"id": f"{number + 1:08x}", "parentId": f"{number:08x}" if number else None}
            entry = entries[number % len(entries)] | tree
            stream.write(json.dumps(entry, separators=(",", ":")) + "\n")
    return path


def _compare_status(bench: Bench, name: str, log: Path, goal: float | None, status: int) -> None:
    bench.compare(
        f"status --static, {log.stat().st_size / 1e6:,.0f} MB of {name}, against jq",
        [DOCTOR, "status", "--static", "--session", log],
        [["jq", "-c", ".type", log]],
        goal,
        status,
    )


def _compare_search(bench: Bench, store: Path, objects: int, goal: float | None) -> None:
    if not store.exists():
        build_store(store, objects)
    for needle in NEEDLES:
        bench.compare(
            f"search {needle!r}, {objects:,} objects with their logs, against grep",
            [DOCTOR, "search", needle, "--all-projects", "--session-dir", store],
            # Writing to /dev/null would let grep stop at the first match in a file.
            [["sh", "-c", 'grep -riF "$0" "$1/" | cat', needle, store]],
            goal,
        )


def main(keep: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = (keep or Path(scratch)).resolve()
        # An empty home keeps the install of whoever runs this out of the exit status.
        bench = Bench(folder, {**os.environ, "HOME": scratch})
        for name, share in (("tenth", 10), ("full", 1)):
            size, goal = LOG_BYTES // share, STATUS_GOAL if share == 1 else None
            large = _log_of_large_outputs(folder / f"log-{name}", size)
            _compare_status(bench, "large outputs", large, goal, 0)
            mixed = _log_of_recordings(Path(scratch, "recordings.jsonl"), size)
            _compare_status(bench, "recordings", mixed, goal, 1)
            short = build_log_of_short_lines(Path(scratch, "short"), size)
            _compare_status(bench, "short lines", short, goal, 0)
            _compare_search(bench, folder / name, FULL_OBJECTS // share, goal and SEARCH_GOAL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time status --static and search.")
    parser.add_argument("--store", type=Path, help="Keep the generated stores here, for reuse.")
    main(parser.parse_args().store)
