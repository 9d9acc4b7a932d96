"""Which MCP servers Pi could not use, and why."""

import os
import re
import shutil
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from solpi_doctor.install.losses import McpFailure
from solpi_doctor.install.probe import McpServer
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.locations import pi_path
from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.settings import Place
from solpi_doctor.stage.live import Run
from solpi_doctor.stage.mcp import is_given_dummies
from solpi_doctor.system.secrets import scrub

_KEYS = ("command", "args", "env", "cwd", "url", "headers", "type", "enabled", "exposure")
# Programs that fetch or host the server, which they cannot do on the stage.
_FETCHERS = ("npx", "bunx", "pnpx", "pnpm", "yarn", "uvx", "uv", "pipx", "deno", "docker", "podman")


def mcp_failures(host: Host, run: Run, servers: tuple[McpServer, ...]) -> Iterator[McpFailure]:
    assert run.record
    status = "".join(entry["status"] for entry in run.record.journal.of_type("mcp"))
    for server in servers:
        file = host.drafts.json(server.path, allow_bom=True)
        entry = value_at(value_at(file.value, "mcpServers"), server.name)
        if not isinstance(entry, dict):
            continue
        line, column = file.position("mcpServers", server.name) or (None, None)
        failure = _failure(host, run, server, entry, status)
        if failure:
            yield failure.but(place=Place(path=server.path, line=line, column=column))


def _failure(
    host: Host, run: Run, server: McpServer, entry: dict[str, Any], status: str
) -> McpFailure | None:
    name, command = re.escape(server.name), entry.get("command")
    failure = McpFailure(name=server.name, cause="entry", why="", place=Place(path=server.path))
    if refused := re.search(rf'(?m)^config error: .*?server (?:name )?"{name}":? (.*)', status):
        if refused[1].startswith("needs either") and _has_a_foreign_type(entry):
            return failure.but(cause="type", why='its "type" is neither "stdio" nor "http"')
        return failure.but(why=run.safe(refused[1]), misspelt=_misspelt(entry))
    if "url" in entry or not isinstance(command, str):
        return None
    if _is_missing(command, entry, host):
        program, _, arguments = command.partition(" ")
        why = f"there is no program {scrub(program)}"
        if arguments:
            why = 'its "command" has a space, and Pi takes it all as the name of the program'
        return failure.but(cause="program", why=why)
    failed = re.search(rf"(?m)^{name}: failed.*\n\s+(.*)", status)
    if not failed or server.not_started:
        return None
    is_fetched = os.path.splitext(os.path.basename(command))[0] in _FETCHERS
    may_lack = is_fetched or is_given_dummies(entry, host.locations)
    return failure.but(cause="handshake", why=run.safe(failed[1]), may_lack=may_lack)


def _has_a_foreign_type(entry: dict[str, Any]) -> bool:
    """As other agents write it. Pi then asks for the very key that the entry has."""
    is_complete = any(isinstance(entry.get(key), str) for key in ("url", "command"))
    return is_complete and entry.get("type", "http") not in ("stdio", "http", "streamable-http")


def _is_missing(command: str, entry: dict[str, Any], host: Host) -> bool:
    if "$" in command or value_at(entry.get("env"), "PATH"):
        return False
    if not os.path.dirname(command):
        return shutil.which(command) is None
    folder = pi_path(str(entry.get("cwd", ".")), host.locations.project)
    return shutil.which(pi_path(command, folder)) is None


def _misspelt(entry: dict[str, Any]) -> tuple[str, str] | None:
    absent = [key for key in _KEYS if key not in entry]
    for key in entry:
        if key not in _KEYS and (meant := get_close_matches(key, absent, n=1, cutoff=0.8)):
            return key, meant[0]
    return None
