"""Copying verified objects to a new folder, each with a sidecar."""

import os
import shutil
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

from solpi_doctor.solpi.archive.facts import ObjectFacts
from solpi_doctor.solpi.archive.reread import reread
from solpi_doctor.solpi.archive.sidecar import sidecar_bytes, sidecar_name
from solpi_doctor.solpi.storage import STORE, object_names
from solpi_doctor.system.signals import uninterrupted


def export(objects: Sequence[ObjectFacts], folder: str) -> int:
    """Write all of the export and count its objects; or raise OSError and leave none of it."""
    copies = {
        Path(folder, STORE, facts.session or "", *object_names(facts.id)): facts
        for facts in objects
    }
    with ExitStack() as undo:
        with uninterrupted():
            os.mkdir(folder, 0o700)
            undo.callback(_remove, folder)
        # Sidecars go first: what a kill leaves behind then cannot pass as a whole export.
        for path, facts in copies.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with _create(path.with_name(sidecar_name(facts.id))) as sidecar:
                sidecar.write(sidecar_bytes(facts))
        for path, facts in copies.items():
            with _create(path) as copy:
                reread(facts, copy.write)
        undo.pop_all()
    return len(copies)


def _create(path: Path) -> BinaryIO:
    return open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))


def _remove(folder: str) -> None:
    with uninterrupted():
        shutil.rmtree(folder, ignore_errors=True)
