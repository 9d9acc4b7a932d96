"""Files of a moved agent folder that an extension seeks only in the usual one."""

import filecmp
import os
from collections.abc import Iterator
from contextlib import suppress

from solpi_doctor.install.losses import Unused
from solpi_doctor.pi.locations import Locations
from solpi_doctor.stage.journal import Journal


def misdirected_files(locations: Locations, journal: Journal) -> Iterator[Unused]:
    sought = {
        (entry["path"], entry["name"], entry["isInUsual"]): None
        for entry in journal.of_type("sought")
    }
    for extension, name, is_in_usual in sought:
        if is_in_usual and (extension, name, False) not in sought:
            file = os.path.join(locations.agent_dir, name)
            usual = os.path.join(locations.usual_agent_dir, name)
            if os.path.isfile(file) and not _is_alike(file, usual):
                yield Unused(kind="file", cause="misdirected", name=file, meant=usual, by=extension)


def _is_alike(file: str, other: str) -> bool:
    with suppress(OSError):
        return filecmp.cmp(file, other)
    return False
