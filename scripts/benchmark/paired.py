"""Timing a command against its peer, turn about, so that load on the machine hits both alike."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

DOCTOR = str(Path(sys.executable).with_name("solpi-doctor"))

Command = Sequence[str | Path]


@dataclass(frozen=True)
class Bench:
    """Where commands run, and how many pairs are timed after one pair that warms the caches."""

    cwd: Path
    env: Mapping[str, str]
    rounds: int = 3

    def run(self, command: Command, status: int = 0) -> tuple[float, float]:
        """Seconds, and the peak MB of the largest process."""
        start = time.perf_counter()
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(command, cwd=self.cwd, env=self.env, **quiet)
        _, wait_status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(wait_status)
        if process.returncode != status:
            raise SystemExit(f"{command} exited {process.returncode}, not {status}")
        return time.perf_counter() - start, usage.ru_maxrss / 1000

    def compare(
        self,
        name: str,
        ours: Command,
        peer: Sequence[Command],
        goal: float | None = None,
        status: int = 0,
    ) -> None:
        """Print the median ratio of `ours` to the `peer` commands run in a row."""
        # Writing a fresh input to disk would take the second core, which few peers use.
        os.sync()
        pairs = [
            (self.run(ours, status), sum(self.run(command)[0] for command in peer))
            for _ in range(self.rounds + 1)
        ][1:]
        ratios = [seconds / peer_seconds for (seconds, _), peer_seconds in pairs]
        ratio = statistics.median(ratios)
        verdict = f"  goal {goal}: {'met' if ratio <= goal else 'MISSED'}" if goal else ""
        print(
            f"{name}\n  {ratio:.2f}x ({min(ratios):.2f} to {max(ratios):.2f})"
            f"  {statistics.median(pair[0][0] for pair in pairs):.2f} s"
            f" against {statistics.median(pair[1] for pair in pairs):.2f} s"
            f"  {max(pair[0][1] for pair in pairs):.0f} MB{verdict}",
            flush=True,
        )
