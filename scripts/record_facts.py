"""Examines seeded faults on real Pi, and records their facts in tests/fixtures/facts.

python -m scripts.record_facts [FAULT]...

It names each recording that differs from the one before.
"""

import argparse
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.compat.all_faults import FAULTS
from tests.support.recorded import FOLDER, SOUND, compact, recording, save, seeded


def examined(name: str) -> object:
    with tempfile.TemporaryDirectory() as root:
        install, flags = seeded(name, Path(root))
        return compact(install.examined(*flags)[1], install)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help="default: all")
    options = parser.parse_args()
    known = [SOUND, *FAULTS]
    if unknown := set(options.faults) - set(known):
        parser.error(f"no seeded fault is named {min(unknown)}")
    before = {name: recording(name) for name in known if (FOLDER / f"{name}.json").exists()}
    first, *others = options.faults or known
    # The first run starts the helpers that all the others share.
    today = {first: examined(first)}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        today |= zip(others, pool.map(examined, others), strict=True)
    stale = [name for name in today if today[name] != before.get(name)]
    print(f"{len(stale)} of {len(today)} recordings differ:", *stale)
    for file in FOLDER.glob("*.json"):
        if file.stem not in known:
            file.unlink()
    # Each of the others is saved as its difference from the sound one.
    latest = before | today
    for name in known if SOUND in stale else stale:
        if name in latest:
            save(name, latest[name])


if __name__ == "__main__":
    main()
