"""What the Pi package adds to Pi's start: python -m scripts.benchmark.pi_package

The time is from launching Pi until it answers its first RPC command, which it does once every
extension has started. Starts with and without the package take turns.
"""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.inside_pi import PACKAGE, loopback_model, put_doctor_on_path, rpc_pi
from tests.support.install import PI_VERSIONS, Install, extension, write

ROUNDS = 9
GOAL_MS = 100


def start(install: Install, packages: list[Path]) -> tuple[float, float]:
    """Milliseconds by the clock, and of Pi's CPU time."""
    install.settings(packages=list(map(str, packages)))
    began = time.perf_counter()
    with rpc_pi(install) as pi:
        pi.ask("get_state")
        seconds = time.perf_counter() - began
        cpu = psutil.Process(pi.process.pid).cpu_times()
    return 1000 * seconds, 1000 * (cpu.user + cpu.system)


def compare(install: Install, name: str, others: list[Path]) -> None:
    pairs = [
        (start(install, others), start(install, [*others, PACKAGE])) for _ in range(ROUNDS + 1)
    ][1:]
    clock = statistics.median(added[0] - plain[0] for plain, added in pairs)
    cpu = statistics.median(added[1] - plain[1] for plain, added in pairs)
    usual = statistics.median(plain[0] for plain, _ in pairs)
    print(
        f"Pi {install.version} {name}, with the package against without\n"
        f"  {clock:+.0f} ms on {usual:.0f} ms  CPU {cpu:+.0f} ms"
        f"  goal {GOAL_MS} ms: {'met' if clock < GOAL_MS else 'MISSED'}",
        flush=True,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for version in PI_VERSIONS:
            install = Install(Path(scratch, version), version)
            put_doctor_on_path(install)
            empty = write(install.root / "empty.mjs", extension(""))
            with loopback_model(install):
                compare(install, "and SoL-Pi", [install.solpi])
                compare(install, "and no other extension", [])
                # Pi sets up its loader for the first extension, whichever that is.
                compare(install, "and one empty extension", [empty])


if __name__ == "__main__":
    main()
