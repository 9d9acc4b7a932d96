"""A copy of a checkout's shipped files, with the production dependencies that it has installed."""

import os
import shutil
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from solpi_doctor.examine.shipping.file_lists import files_in
from solpi_doctor.examine.shipping.limits import Tally
from solpi_doctor.pi.manifest import read_manifest, value_at
from solpi_doctor.pi.source.resolution import find_package, is_package_name


def copy_files(source: str, files: Iterable[str], copy: Path, tally: Tally) -> None:
    copy.mkdir(parents=True, exist_ok=True)
    for file in files:
        real = Path(source, file)
        (copy / file).parent.mkdir(parents=True, exist_ok=True)
        if real.is_symlink():
            (copy / file).symlink_to(real.readlink())
        elif real.is_file():
            tally.add(real.stat().st_size)
            shutil.copy(real, copy / file)


def copy_dependencies(checkout: str, copy: Path, tally: Tally) -> None:
    """Laid out as npm would: at the top, unless another version has that name."""
    sources: dict[str, str] = {}
    waiting = deque([(os.path.realpath(checkout), copy)])
    while waiting:
        source, placed = waiting.popleft()
        for name in _needed(source):
            found = find_package(name, source)
            seen = sources.get(find_package(name, str(placed)) or "")
            if not found or (real := os.path.realpath(found)) == seen:
                continue
            place = (placed if seen else copy) / "node_modules" / name
            copy_files(real, files_in(real, Tally(real)), place, tally)
            sources[str(place)] = real
            waiting.append((real, place))


def _needed(package: str) -> Iterator[str]:
    """Pi installs no peers."""
    manifest = read_manifest(package)
    for group in ("dependencies", "optionalDependencies"):
        names = value_at(manifest, group)
        yield from filter(is_package_name, names if isinstance(names, dict) else ())
