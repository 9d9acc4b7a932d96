"""What a changed setup would do to the real files: as a patch, and as lines that can be shown."""

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass

from solpi_doctor.install.changes import SetKey
from solpi_doctor.install.setup import Setup
from solpi_doctor.solpi.config.rules import KEYS
from solpi_doctor.stage.credentials import CREDENTIAL_FILES
from solpi_doctor.system.changed_lines import changed_lines, changed_places
from solpi_doctor.system.json.file import parse_json_file
from solpi_doctor.system.patches import Rewrite

# Settings that hold names and paths, as other reports show them.
_LEGIBLE_SETTINGS = ("packages", "extensions", "defaultTools")


@dataclass(frozen=True)
class EditedFile:
    # Its path is where the links lead, so that a patch leaves them links.
    rewrite: Rewrite
    # Either its lines are shown and patched, or it holds credentials and only places are given.
    shown_lines: tuple[str, ...]
    places: tuple[str, ...]
    is_writable: bool


def edited_files(setup: Setup) -> Iterator[EditedFile]:
    set_keys = [change.keys[-1] for change in setup.changes if isinstance(change, SetKey)]
    for path, draft in setup.drafts.by_path.items():
        old, new, real = setup.originals[path] or b"", draft.data or b"", os.path.realpath(path)
        if old != new:
            texts = old.decode(errors="replace"), new.decode(errors="replace")
            known = {*KEYS, *set_keys, *_legible_strings(old), *_legible_strings(new)}
            is_secret = holds_credentials(path)
            yield EditedFile(
                rewrite=Rewrite(real, old if os.path.exists(real) else None, new),
                shown_lines=() if is_secret else tuple(changed_lines(*texts, known)),
                places=tuple(changed_places(*texts)) if is_secret else (),
                is_writable=_is_writable(real),
            )


def holds_credentials(path: str) -> bool:
    return os.path.basename(path) in CREDENTIAL_FILES


def _legible_strings(data: bytes) -> Iterator[str]:
    """As JSON spells them, with and without escapes."""
    document = parse_json_file(data, allow_bom=True).value
    for key in _LEGIBLE_SETTINGS if isinstance(document, dict) else ():
        for text in _strings_in(document.get(key)):
            yield json.dumps(text)[1:-1]
            yield json.dumps(text, ensure_ascii=False)[1:-1]


def _strings_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for item in value:
            yield from _strings_in(item)
    elif isinstance(value, dict):
        yield from _strings_in([value.get("source"), value.get("extensions")])


def _is_writable(path: str) -> bool:
    """The patch puts a new file in the old one's place, and makes the folders that are missing."""
    folder = os.path.dirname(path)
    while not os.path.exists(folder):
        folder = os.path.dirname(folder)
    return os.access(folder, os.W_OK)
