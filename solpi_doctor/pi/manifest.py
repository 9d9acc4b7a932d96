"""package.json, read as forgivingly as Pi reads it."""

from pathlib import Path
from typing import Any

from solpi_doctor.system.json.file import JsonFile, read_json_file
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened

# npm's own limit.
# Keys of a manifest, of settings and of a package's filter, and the folders of a package.
RESOURCE_KEYS = ("extensions", "skills", "prompts", "themes")

_LONGEST_NAME = 214


def manifest_file(folder: str | Path) -> JsonFile:
    return read_json_file(Path(folder, "package.json"), allow_bom=True)


def read_manifest(folder: str | Path) -> dict[str, Any]:
    """Empty when the file is absent or broken."""
    value = manifest_file(folder).value
    return value if isinstance(value, dict) else {}


def nearest_package(file: str | Path) -> tuple[str, dict[str, Any]] | None:
    """The folder and manifest of the named package that holds `file`."""
    for folder in Path(file).parents:
        manifest = read_manifest(folder)
        if text_at(manifest, "name"):
            return str(folder), manifest
    return None


def value_at(document: object, *keys: str) -> object:
    for key in keys:
        document = document.get(key) if isinstance(document, dict) else None
    return document


def text_at(document: object, *keys: str) -> str | None:
    value = value_at(document, *keys)
    return value if isinstance(value, str) and value else None


def label_at(document: object, *keys: str) -> str | None:
    """A name or a version, fit for a report whatever the file holds."""
    text = text_at(document, *keys)
    return text and scrub(shortened(text, _LONGEST_NAME))


def texts_at(document: object, *keys: str) -> list[str] | None:
    value = value_at(document, *keys)
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value
    return None
