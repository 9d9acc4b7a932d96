"""From facts to a new bundle file."""

import io
import json
import os
import re
import sys
from datetime import UTC, datetime
from typing import Any

from solpi_doctor import __version__
from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.reading import FORMAT, FORMAT_VERSION
from solpi_doctor.pi.sessions.store import project_folder_name
from solpi_doctor.system.limits import BUNDLE_BYTES, MIB, TooLargeError
from solpi_doctor.system.patches import write_private


def shareable(facts: BundleFacts) -> dict[str, Any]:
    """The document that a bundle of these facts holds."""
    document = {
        "format": FORMAT,
        "format_version": FORMAT_VERSION,
        "doctor_version": __version__,
        "created": datetime.now(UTC).isoformat(timespec="seconds"),
        **facts.model_dump(),
    }
    homes = {facts.install.locations.home, os.path.realpath(facts.install.locations.home)}
    redacted: dict[str, Any] = _without_home(document, _home_pattern(homes))
    return redacted


def write_bundle(facts: BundleFacts, path: str) -> int:
    """The size in bytes. Raises TooLargeError for a bundle that could not be opened again.

    Raises OSError, also when `path` exists, and then leaves no file.
    """
    with io.TextIOWrapper(io.BytesIO(), "ascii", newline="\n") as text:
        json.dump(shareable(facts), text, indent=1)
        print(file=text, flush=True)
        data = text.buffer.getvalue()
    if len(data) > BUNDLE_BYTES:
        raise TooLargeError(f"larger than the limit of {BUNDLE_BYTES // MIB} MiB")
    write_private(path, data)
    return len(data)


def _home_pattern(homes: set[str]) -> re.Pattern[str]:
    """Home as a path, and as Pi spells it in the name of a session folder."""
    spellings = []
    for home in sorted((home for home in homes if len(home) > 1), key=len, reverse=True):
        # A Windows path is also spelled with forward slashes, and with doubled backslashes.
        path = re.escape(home).replace(re.escape("\\"), r"[/\\]+")
        spellings.append(rf"(?<![\w.~-]){path}(?![\w-]|\.\w)")
        spellings.append(rf"(?<=[/\\]--){re.escape(project_folder_name(home)[2:-2])}(?=-)")
    return re.compile("|".join(spellings) or "(?!)", re.I if sys.platform == "win32" else 0)


def _without_home(value: Any, home: re.Pattern[str]) -> Any:
    if isinstance(value, str):
        return home.sub("~", value)
    if isinstance(value, list | tuple):
        return [_without_home(item, home) for item in value]
    if isinstance(value, dict):
        return {_without_home(key, home): _without_home(item, home) for key, item in value.items()}
    return value
