"""`fix-plan` on real packages that clash, against Pi's own start once they are cured.

python -m scripts.benchmark.fix_plan [FOLDER...]

Each FOLDER is one more package, such as a checkout of pi-tool-display, and is listed first.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from scripts.benchmark.paired import DOCTOR, Bench
from tests.support.install import LATER_STAND_IN, NEWEST_PI, Install

# Both of the rivals for `subagent` guard something, so a plan must be told which to keep.
FIX_PLAN = [DOCTOR, "fix-plan", "--keep", "pi-subagents"]


def main(*folders: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        solpi = Path(os.environ.get("SOLPI_CHECKOUT") or LATER_STAND_IN)
        install, fix = Install(Path(scratch), NEWEST_PI, solpi), Path(scratch, "fix")
        install.real_packages()
        del install.env["NODE_COMPILE_CACHE"]
        listed = json.loads((install.agent / "settings.json").read_text())["packages"]
        unfiltered = (entry if isinstance(entry, str) else entry["source"] for entry in listed)
        packages = [*map(os.path.abspath, folders), *unfiltered]
        install.settings(packages=packages)
        bench = Bench(install.project, install.env)
        bench.run([*FIX_PLAN, "--out", fix])
        # Pi's own start is timed on the cured install, since it refuses to start on the other.
        start = f"patch -sp1 -d / -i {fix} && pi --offline --mode rpc && patch -Rsp1 -d / -i {fix}"
        name = f"fix-plan with {len(packages) - 1} packages, against Pi's own start"
        bench.compare(name, FIX_PLAN, [["sh", "-c", start]], 8.0)


if __name__ == "__main__":
    main(*sys.argv[1:])
