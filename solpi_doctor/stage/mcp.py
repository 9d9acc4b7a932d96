"""The stage's mcp.json. A server that may not run keeps its entry, which shapes Pi's request."""

import json
import os
import re
from collections.abc import Iterator
from typing import Any

from solpi_doctor.install.probe import Confinement, McpServer
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.locations import Locations, pi_path
from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.model_files import MCP
from solpi_doctor.pi.packages import Scope
from solpi_doctor.stage.credentials import DUMMY, blank, without_secrets
from solpi_doctor.stage.environment import NO_FETCHING
from solpi_doctor.system.secrets import REDACTED, is_secret_name, scrub

# Pi gives up on an entry that names an unset variable, before it connects or starts anything.
_UNRESOLVED = {"X-Not-Measured": "$SOLPI_DOCTOR_NOT_MEASURED"}
_NO_ADDRESS, _NO_PROGRAM = "https://not-measured.invalid/", "solpi-doctor-not-measured"
# A short word, a path, an address or another variable. Any other value is taken for a key.
_NO_KEY = re.compile(r"[\w.,-]{0,12}|([/~.$]|\w+://|[A-Za-z]:\\).*")
_AS_THEY_ARE = ("type", "enabled", "exposure", "toolExposure", "description")


def staged_mcp(host: Host, scope: Scope, enforced: Confinement) -> dict[str, Any]:
    document = _document(host, scope)
    switches = {key: value for key, value in document.items() if isinstance(value, bool)}
    servers = {
        name: _staged(entry, host.locations, enforced) for name, entry in _entries(document).items()
    }
    return switches | {"mcpServers": servers}


def mcp_servers(host: Host, enforced: Confinement) -> Iterator[McpServer]:
    """Those that Pi would use. The project's entry replaces the user's, or adjusts it."""
    merged: dict[str, tuple[Scope, dict[str, Any]]] = {}
    for scope in reversed(host.scopes(host.trust.headless)):
        for name, entry in _entries(_document(host, scope)).items():
            if "command" in entry or "url" in entry:
                merged[name] = (scope, entry)
            else:
                earlier_scope, earlier = merged.get(name, (scope, {}))
                merged[name] = (earlier_scope, earlier | entry)
    for name, (scope, entry) in merged.items():
        if entry.get("enabled") is not False:
            path = os.path.join(host.locations.base(scope), MCP)
            yield McpServer(name=scrub(name), path=path, not_started=_why_not(entry, enforced))


def is_given_dummies(entry: dict[str, Any], real: Locations) -> bool:
    """Whether a local server's entry has what may be a key, or refers to a variable."""
    launch = json.dumps(_launch(entry, real))
    return DUMMY in launch or REDACTED in launch or "$" in launch


def _document(host: Host, scope: Scope) -> dict[str, Any]:
    path = os.path.join(host.locations.base(scope), MCP)
    document = host.drafts.json(path, allow_bom=True).value
    return document if isinstance(document, dict) else {}


def _entries(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    servers = value_at(document, "mcpServers")
    entries = servers.items() if isinstance(servers, dict) else ()
    return {name: entry for name, entry in entries if isinstance(entry, dict)}


def _why_not(entry: dict[str, Any], enforced: Confinement) -> str | None:
    if "url" in entry:
        return "it is remote"
    return (
        None if enforced.confines_well or "command" not in entry else "no sandbox would confine it"
    )


def _staged(entry: dict[str, Any], real: Locations, enforced: Confinement) -> dict[str, Any]:
    staged = {
        key: value if key in _AS_THEY_ARE else blank(value, is_secret=True)
        for key, value in entry.items()
    }
    if isinstance(entry.get("url"), str):
        address = _NO_ADDRESS if re.match(r"(?i)https?://", entry["url"]) else DUMMY
        kept = {key: value for key, value in staged.items() if key not in ("oauth", "auth")}
        return kept | {"url": address, "headers": _UNRESOLVED}
    if not isinstance(entry.get("command"), str):
        return staged
    if _why_not(entry, enforced):
        return staged | {"command": _NO_PROGRAM, "env": _UNRESOLVED}
    return staged | _launch(entry, real)


def _launch(entry: dict[str, Any], real: Locations) -> dict[str, Any]:
    """It runs in its real folder, where its files are, and which the kernel keeps from harm."""
    launch: dict[str, Any] = {"command": _from_real_home(without_secrets(entry["command"]))}
    if isinstance(folder := entry.get("cwd", "."), str):
        launch["cwd"] = pi_path(folder, real.project)
    if isinstance(words := entry.get("args"), list):
        launch["args"] = list(map(_argument, ["", *words], words))
    if isinstance(variables := entry.get("env", {}), dict):
        offline = NO_FETCHING | {"npm_config_cache": os.path.join(real.home, ".npm")}
        launch["env"] = offline | {name: _variable(name, variables[name]) for name in variables}
    return launch


def _argument(before: object, word: object) -> object:
    if not isinstance(word, str):
        return blank(word, is_secret=True)
    is_value = isinstance(before, str) and re.fullmatch(r"-[\w-]+", before) and word[:1] != "-"
    if is_value and (is_secret_name(str(before)) or before in ("--header", "-H")):
        return DUMMY
    return _from_real_home(without_secrets(word))


def _variable(name: str, value: object) -> object:
    if isinstance(value, str) and _NO_KEY.fullmatch(value) and not is_secret_name(name):
        return without_secrets(value)
    return blank(value, is_secret=True)


def _from_real_home(word: str) -> str:
    return os.path.expanduser(word) if re.match(r"~($|[/\\])", word) else word
