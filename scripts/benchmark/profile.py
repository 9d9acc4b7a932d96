"""How true `profile` is: against planted delays, and against Pi's own start.

python -m scripts.benchmark.profile
"""

import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from scripts.benchmark.paired import DOCTOR
from tests.support.install import NEWEST_PI, PI_VERSIONS, Install, at_start, extension, write

ROUNDS = 5
DELAY_MS = 1000
DELAY_GOAL, TOTAL_GOAL = 0.10, 0.15

_WAIT = f"await new Promise((resolve) => setTimeout(resolve, {DELAY_MS}));"
# Each extension's source, and the figure that must show its delay.
_PLANTED = {
    "import.ts": (_WAIT + extension(""), "startup_ms"),
    "factory.ts": (extension(_WAIT), "startup_ms"),
    "session-start.ts": (extension(at_start(_WAIT)), "startup_ms"),
    "prompt.ts": (extension(f'pi.on("context", async () => {{ {_WAIT} }});'), "prompt_ms"),
}


def profile_of(install: Install) -> Any:
    command = [DOCTOR, "profile", "--json"]
    return json.loads(subprocess.check_output(command, cwd=install.project, env=install.env))


def pis_start_ms(install: Install) -> float:
    """From the launch of a plain Pi to its first answer."""
    began = time.perf_counter()
    with install.running_pi(cold=True):
        return (time.perf_counter() - began) * 1000


def tell(name: str, ratios: list[float], goal: float) -> None:
    ratio = statistics.median(ratios)
    verdict = "met" if abs(ratio - 1) <= goal else "MISSED"
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    print(f"{name}\n  {ratio:.2f}x ({spread})  goal within {goal:.0%}: {verdict}", flush=True)


def compare_total(install: Install, name: str) -> None:
    # The first start fills the compile caches that a user has.
    pis_start_ms(install)
    ratios = [
        profile_of(install)["total"]["startup_ms"] / pis_start_ms(install) for _ in range(ROUNDS)
    ]
    tell(f"profile's total on Pi {install.version} {name}, against Pi's start", ratios, TOTAL_GOAL)


def compare_delays(install: Install) -> None:
    for file, (source, _) in _PLANTED.items():
        write(install.agent / "extensions" / file, source)
    pis_start_ms(install)
    reports = [profile_of(install) for _ in range(ROUNDS)]
    for file, (_, figure) in _PLANTED.items():
        entries = (entry for report in reports for entry in report["extensions"])
        ratios = [entry[figure] / DELAY_MS for entry in entries if entry["name"] == file]
        tell(f"profile's {figure} for {file}, against its planted delay", ratios, DELAY_GOAL)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for version in PI_VERSIONS:
            compare_total(Install(Path(scratch, version), version), "with SoL-Pi alone")
        compare_delays(Install(Path(scratch, "planted"), NEWEST_PI))
        crowded = Install(Path(scratch, "crowded"), NEWEST_PI)
        crowded.real_packages()
        compare_total(crowded, "with real packages")


if __name__ == "__main__":
    main()
