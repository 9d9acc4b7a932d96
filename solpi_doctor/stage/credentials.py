"""Pi's credential files with every secret replaced: which logins exist, and no more."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from solpi_doctor.pi.locations import Locations
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.system.json_text import parse_json
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.secrets import is_secret_name, scrub, secret_variables

DUMMY = "solpi-doctor-dummy"
CREDENTIAL_FILES = ("auth.json", "oauth.json", "mcp-auth.json", "models.json", "mcp.json")

_NEVER_EXPIRES = 4_000_000_000_000
_SHORTEST_SECRET = 8
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")
# models.json may have line comments and trailing commas.
_STRING_OR_EXTRA = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|,(?=(?:\s|//[^\n]*\n)*[}\]])')


def blanked(path: str) -> str:
    name = os.path.basename(path)
    document = None if name == "mcp.json" else _read(path)
    if not isinstance(document, dict):
        return "{}"
    return json.dumps(_blank(document, is_secret=name != "models.json"))


def known_secrets(locations: Locations) -> set[str]:
    """Values that must not appear in a report, whatever they look like."""
    files = (
        os.path.join(folder, name)
        for folder in (locations.agent_dir, locations.project_dir)
        for name in (*CREDENTIAL_FILES, "settings.json")
    )
    values = set(secret_variables())
    for file in files:
        values.update(_secrets_in(_read(file), is_secret=file.endswith("auth.json")))
    words = {word for value in values for word in (value, value.rpartition(" ")[2])}
    return {word for word in words if len(word) >= _SHORTEST_SECRET and not os.path.isabs(word)}


def _read(path: str) -> Any:
    text = text_or_empty(path).removeprefix("\ufeff")
    try:
        return parse_json(_STRING_OR_EXTRA.sub(lambda match: match[1] or "", text))
    except (ValueError, TooLargeError):
        return None


def _holds_secrets(key: str) -> bool:
    return key in ("apiKey", "apiKeys", "headers", "env", "args")


def _blank(value: Any, is_secret: bool, key: str = "") -> Any:
    if isinstance(value, dict):
        return {
            name: _blank(item, is_secret or _holds_secrets(name), name)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [_blank(item, is_secret) for item in value]
    if key == "expires" and is_secret:
        return _NEVER_EXPIRES
    if not isinstance(value, str) or key == "type":
        return value
    if not is_secret:
        return scrub(value).replace("[redacted]", DUMMY) if "://" in value else value
    # A key that names an unset variable is no login, and must stay none.
    unset = (name for name in _VARIABLE.findall(value) if not os.environ.get(name))
    missing = None if value.startswith("!") or "$$" in value else next(unset, None)
    return f"${missing}" if missing else value and DUMMY


def _secrets_in(value: Any, is_secret: bool) -> Iterator[str]:
    if isinstance(value, str) and is_secret:
        yield value
        yield from (os.environ.get(name, "") for name in _VARIABLE.findall(value))
    for item in value if isinstance(value, list) else ():
        yield from _secrets_in(item, is_secret)
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from _secrets_in(item, is_secret or _holds_secrets(key) or is_secret_name(key))
