"""Pi's credential files with every secret replaced: which logins exist, and no more."""

import json
import os
import re
from typing import Any

from solpi_doctor.pi.model_files import AUTH, MCP, MODELS, fails_all_logins, without_extras
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.files import text_or_empty
from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.secrets import REDACTED, scrub

DUMMY = "solpi-doctor-dummy"
CREDENTIAL_FILES = ("auth.json", "oauth.json", "mcp-auth.json", "models.json", "mcp.json")

_NEVER_EXPIRES = 4_000_000_000_000
_VARIABLE = re.compile(r"\$\{?([A-Za-z_]\w*)")


def blanked(path: str, drafts: Drafts = AS_ON_DISK) -> str:
    """A file that Pi cannot parse stands in as empty. It has a finding of its own."""
    name, draft = os.path.basename(path), drafts.by_path.get(path)
    text = draft.data.decode(errors="replace") if draft and draft.data else text_or_empty(path)
    document = None if name == MCP else parsed_leniently(text)
    if not isinstance(document, dict):
        return "{}"
    if name == AUTH:
        # One of these would fail the scripted model's login too.
        document = {key: entry for key, entry in document.items() if not fails_all_logins(entry)}
    return json.dumps(blank(document, is_secret=name != MODELS))


def without_secrets(text: str) -> str:
    """A dummy takes the place of whatever has the shape or the label of a credential."""
    return scrub(text).replace(REDACTED, DUMMY)


def parsed_leniently(text: str) -> Any:
    try:
        return parse_json(without_extras(text.removeprefix("\ufeff")))
    except (ValueError, TooLargeError):
        return None


def _holds_secrets(key: str) -> bool:
    return key in ("apiKey", "apiKeys", "headers", "env", "args")


def blank(value: Any, is_secret: bool, key: str = "") -> Any:
    if isinstance(value, dict):
        return {
            name: blank(item, is_secret or _holds_secrets(name), name)
            for name, item in value.items()
        }
    if isinstance(value, list):
        return [blank(item, is_secret) for item in value]
    if key == "expires" and is_secret:
        return _NEVER_EXPIRES
    if not isinstance(value, str) or key == "type":
        return value
    if not is_secret:
        return without_secrets(value) if "://" in value else value
    # A key that names an unset variable is no login, and must stay none.
    unset = (name for name in _VARIABLE.findall(value) if not os.environ.get(name))
    missing = None if value.startswith("!") or "$$" in value else next(unset, None)
    return f"${missing}" if missing else value and DUMMY
