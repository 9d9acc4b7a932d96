"""Diagnoses each example extension that Pi ships, confined and not, and lists what was said.

python -m scripts.example_extensions
"""

import sys
import tempfile
from pathlib import Path

from tests.support.install import LATER_STAND_IN, NEWEST_PI, Install


def diagnosis(install: Install, *options: str) -> tuple[list[str], object]:
    report = install.json("doctor", *options, timeout=600).report
    alarms = [found["id"] for found in report["findings"] if found["severity"] != "info"]
    return alarms, report["mechanisms"]


def main() -> int:
    differing = 0
    with tempfile.TemporaryDirectory() as root:
        install = Install(Path(root), NEWEST_PI, LATER_STAND_IN)
        examples = sorted(path for path in install.examples.iterdir() if path.suffix != ".md")
        for example in examples:
            install.settings(packages=[str(install.solpi)], extensions=[str(example)])
            confined, free = diagnosis(install), diagnosis(install, "--no-sandbox")
            differing += confined != free
            difference = "" if confined == free else f"; DIFFERS unconfined: {free}"
            print(f"{example.name}: {' '.join(confined[0]) or 'quiet'}{difference}", flush=True)
    print(f"{differing} of {len(examples)} differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
