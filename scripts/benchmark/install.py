"""`doctor`, `check-config` and `selftest` against what a person would run in their place.

SOLPI_CHECKOUT=DIR python -m scripts.benchmark.install

Without a checkout the tests' stand-in is used.
"""

import shutil
import sys
import tempfile
from pathlib import Path

from scripts.benchmark.paired import DOCTOR, Bench, Command
from tests.support.install import NEWEST_PI, SOUND_PI, Install

USUAL_PACKAGES = 10


def manual_routine(install: Install) -> list[Command]:
    """One-liners stand for SoL-Pi's two check scripts, whose work and needs differ by release."""
    checkout = install.root / "checkout"
    checkout.mkdir()
    (checkout / "node_modules").symlink_to(install.modules)
    (checkout / "compat.mjs").write_text('import "@earendil-works/pi-coding-agent";')
    return [
        ["node", "--version"],
        ["npm", "--version"],
        ["pi", "--version"],
        ["node", checkout / "compat.mjs"],
        ["node", "-e", "require(process.argv[1])", install.agent / "sol-pi.json"],
    ]


def compare_on(install: Install) -> None:
    del install.env["NODE_COMPILE_CACHE"]
    bench, manual = Bench(install.project, install.env), manual_routine(install)
    on = f"on Pi {install.version}"
    status = int(install.has_false_success)
    bench.compare(f"doctor {on}, Pi never started before", [DOCTOR], manual, 1.0, status)
    # A user who has started Pi has its compiled extensions in the temp folder.
    install.pi("--mode", "rpc", cold=True)
    bench.compare(f"doctor {on}, against five manual commands", [DOCTOR], manual, 1.0, status)
    bench.compare(f"doctor --static {on}, against the same", [DOCTOR, "--static"], manual, 0.3)
    selftest = [DOCTOR, "selftest", "--all-mechanisms"]
    peer = [DOCTOR, "--ignore", "THEN_RUN_FALSE_SUCCESS"]
    bench.compare(f"selftest {on}, against doctor", selftest, [peer], 3.0, status)


def compare_config(install: Install) -> None:
    config = install.agent / "sol-pi.json"
    schema = Path(__file__).parents[2] / "schemas" / "sol-pi.v1.schema.json"
    peer = [Path(sys.executable).with_name("check-jsonschema"), "--schemafile", schema, config]
    bench = Bench(install.project, install.env)
    for words in (["--config", config], []):
        name = f"check-config{' --config' * bool(words)}, against check-jsonschema"
        bench.compare(name, [DOCTOR, "check-config", *words], [peer], 1.2)


def compare_packages(install: Install) -> None:
    folders = []
    for count in (USUAL_PACKAGES, 10 * USUAL_PACKAGES):
        packages = [install.package(f"package-{number}", "") for number in range(count)]
        install.settings(packages=[str(folder) for folder in (install.solpi, *packages)])
        folders.append(shutil.copytree(install.agent, install.root / f"agent-{count}"))
    for more in ([], ["--static"]):
        usual, tenfold = ([DOCTOR, "--agent-dir", folder, *more] for folder in folders)
        name = (
            f"doctor{' --static' * bool(more)} with {10 * USUAL_PACKAGES} packages, against a tenth"
        )
        Bench(install.project, install.env).compare(name, tenfold, [usual])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        compare_on(Install(Path(scratch, "newest"), NEWEST_PI))
        install = Install(Path(scratch, "others"), SOUND_PI)
        compare_config(install)
        compare_packages(install)


if __name__ == "__main__":
    main()
