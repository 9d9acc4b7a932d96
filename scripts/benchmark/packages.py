"""What the doctor costs with real packages, against Pi's own start with them.

python -m scripts.benchmark.packages
"""

import tempfile
import time
from pathlib import Path

from scripts.benchmark.paired import DOCTOR, Bench
from tests.support.install import LATER_STAND_IN, NEWEST_PI, SOLPI, STAND_IN, Install

WARMING_SECONDS = 15


def main() -> None:
    solpi = LATER_STAND_IN if SOLPI == STAND_IN else SOLPI
    with tempfile.TemporaryDirectory() as scratch:
        install = Install(Path(scratch), NEWEST_PI, solpi)
        install.real_packages()
        del install.env["NODE_COMPILE_CACHE"]
        bench, pi = Bench(install.project, install.env, 5), ["pi", "--offline", "--mode", "rpc"]
        install.config(evidencePreservingReducer=True)
        # Some packages load, and so compile, more code once Pi has been up for a while.
        with install.running_pi(cold=True):
            time.sleep(WARMING_SECONDS)
        bench.compare("doctor with real packages, against Pi's warm start", [DOCTOR], [pi], 1.75)
        name = "doctor --no-trials with real packages, against the same"
        bench.compare(name, [DOCTOR, "--no-trials"], [pi], 1.25)
        name = "doctor --static with real packages, against Pi's warm start"
        bench.compare(name, [DOCTOR, "--static"], [pi], 0.35)
        bundled = install.agent / "npm" / "node_modules" / "pi-subagents"
        name = "preflight --static on a bundle of 4 MB, against the same"
        bench.compare(name, [DOCTOR, "preflight", "--static", bundled], [pi])


if __name__ == "__main__":
    main()
