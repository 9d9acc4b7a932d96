"""`status --static` and `--since` against `jq -c .type`, and `search` against `grep -riF`.

python -m scripts.benchmark.sessions [--store DIR]
"""

import argparse
import os
import tempfile
from pathlib import Path

from scripts.benchmark.logs import log_of_fused_calls, log_of_recordings, month_of_sessions
from scripts.benchmark.paired import DOCTOR, Bench
from scripts.benchmark.store import FULL_OBJECTS, build_log_of_short_lines, build_store

LOG_BYTES = 200_000_000
SESSIONS = 1000
# One recording has about eight requests.
RECORDINGS_IN_A_SESSION = (1, 6)
STATUS_GOAL = 1.0
SEARCH_GOAL = 2.0
# None fills a page of hits, so the whole store is read. grep is quicker with a longer text.
NEEDLES = ("segfault", "OUTPUT number 1777", "错误信息")

_LOG_BYTES_PER_OBJECT = 30_000


def _log_of_large_outputs(folder: Path, size: int) -> Path:
    objects = size // _LOG_BYTES_PER_OBJECT
    if not folder.exists():
        build_store(folder, objects, per_session=objects)
    return next(folder.glob("*.jsonl"))


def _compare_status(bench: Bench, name: str, log: Path, goal: float | None, status: int) -> None:
    bench.compare(
        f"status --static, {log.stat().st_size / 1e6:,.0f} MB of {name}, against jq",
        [DOCTOR, "status", "--static", "--session", log],
        [["jq", "-c", ".type", log]],
        goal,
        status,
    )


def _compare_since(
    bench: Bench, folder: Path, sessions: int, recordings: int, goal: float | None
) -> None:
    files = month_of_sessions(folder, sessions, recordings)
    megabytes = sum(file.stat().st_size for file in files) / 1e6
    bench.compare(
        f"status --since, {sessions:,} sessions of {megabytes:,.0f} MB, against jq",
        [DOCTOR, "status", "--since", "2025-12-01", "--all-projects", "--session-dir", folder],
        [["jq", "-c", ".type", *files]],
        goal,
        status=1,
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
            mixed = log_of_recordings(Path(scratch, "recordings.jsonl"), size)
            _compare_status(bench, "recordings", mixed, goal, 1)
            short = build_log_of_short_lines(Path(scratch, "short"), size)
            _compare_status(bench, "short lines", short, goal, 0)
            fused = log_of_fused_calls(Path(scratch, "fused.jsonl"), size)
            _compare_status(bench, "short lines, all fused", fused, None, 0)
            for recordings in RECORDINGS_IN_A_SESSION:
                month = Path(scratch, f"month-{name}-{recordings}")
                _compare_since(bench, month, SESSIONS // share, recordings, goal)
            _compare_search(bench, folder / name, FULL_OBJECTS // share, goal and SEARCH_GOAL)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time status --static and search.")
    parser.add_argument("--store", type=Path, help="Keep the generated stores here, for reuse.")
    main(parser.parse_args().store)
