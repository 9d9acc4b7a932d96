"""Diagnoses each example extension that Pi ships, confined and not, and lists what was said.

python -m scripts.example_extensions
"""

import sys
import tempfile
from pathlib import Path

from tests.support.install import LATER_STAND_IN, NEWEST_PI, Install


def main() -> int:
    differing = 0
    with tempfile.TemporaryDirectory() as root:
        install = Install(Path(root), NEWEST_PI, LATER_STAND_IN)
        examples = sorted(path for path in install.examples.iterdir() if path.suffix != ".md")
        for example in examples:
            install.settings(packages=[str(install.solpi)], extensions=[str(example)])
            confined = install.json("doctor", timeout=600).diagnosis()
            free = install.json("doctor", "--no-sandbox", timeout=600).diagnosis()
            differing += confined != free
            difference = "" if confined == free else f"; DIFFERS unconfined: {free}"
            print(f"{example.name}: {' '.join(confined[0]) or 'quiet'}{difference}", flush=True)
    print(f"{differing} of {len(examples)} differ")
    return int(differing > 0)


if __name__ == "__main__":
    sys.exit(main())
