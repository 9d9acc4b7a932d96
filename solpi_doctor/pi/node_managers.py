"""Node's version managers, and the file by which one of them picks a project's Node."""

import os
import re
from pathlib import PurePath
from typing import NamedTuple

from solpi_doctor.pi.settings import Place
from solpi_doctor.system.files import text_or_empty, upwards

_ALONE = r"(?m)^[ \t]*(?P<version>[\w./*-]+)"
_IN_TOML = r"""(?m)^[ \t]*["']?node(?:js)?["']?[ \t]*=(?P<version>.*)"""
_PINS = {
    "mise.local.toml": _IN_TOML,
    ".mise.local.toml": _IN_TOML,
    "mise.toml": _IN_TOML,
    ".mise.toml": _IN_TOML,
    ".config/mise.toml": _IN_TOML,
    ".config/mise/config.toml": _IN_TOML,
    ".tool-versions": r"(?m)^[ \t]*node(?:js)?[ \t]+(?P<version>\S+)",
    ".nvmrc": _ALONE,
    ".node-version": _ALONE,
    "package.json": r'"volta"\s*:\s*\{[^}]*"node"\s*:\s*"(?P<version>[^"]*)"',
}
_COMMON_FILES = (".nvmrc", ".node-version")


class NodeManager(NamedTuple):
    """The commands are templates of `major`."""

    name: str
    # Found in the path of a Node that it gives.
    pattern: str
    pin_files: tuple[str, ...]
    make_default: tuple[str, ...]
    # Starts Pi on another Node than the pinned one.
    override: str | None = None


NVM = NodeManager("nvm", r"/\.?nvm/", (".nvmrc",), ("nvm install {major}",))
MANAGERS = (
    NodeManager(
        "mise",
        r"/mise/",
        tuple(name for name in _PINS if name != "package.json"),
        ("mise use -g node@{major}",),
        "mise exec node@{major} -- pi",
    ),
    NodeManager(
        "asdf",
        r"/\.?asdf/",
        (".tool-versions", *_COMMON_FILES),
        ("asdf install nodejs latest:{major}", "asdf set -u nodejs latest:{major}"),
    ),
    NodeManager(
        "Volta",
        r"(?i)/\.?volta/",
        ("package.json",),
        ("volta install node@{major}",),
        "volta run --node {major} pi",
    ),
    NodeManager(
        "fnm",
        r"/\.?fnm(?:_multishells)?/",
        _COMMON_FILES,
        ("fnm install {major}", "fnm default {major}"),
        "fnm exec --using {major} pi",
    ),
    NVM,
)


def manager_of(*paths: str) -> NodeManager | None:
    for path in paths:
        for manager in MANAGERS:
            if re.search(manager.pattern, PurePath(path).as_posix()):
                return manager
    return None


def find_pin(project: str, manager: NodeManager | None, version: str) -> Place | None:
    """The nearest file that asks for this Node. An unknown manager may read any of them."""
    for folder in upwards(project):
        for name in manager.pin_files if manager else _PINS:
            path = os.path.join(folder, name)
            text = text_or_empty(path).removeprefix("\ufeff")
            pin = re.search(_PINS[name], text)
            if pin and _may_give(pin["version"], version):
                return Place(path=path, line=text.count("\n", 0, pin.start("version")) + 1)
    return None


def _may_give(pinned: str, version: str) -> bool:
    if major := re.search(r"\d+", pinned):
        return major[0] == version.partition(".")[0]
    return re.search(r"lts[/-][a-z]", pinned) is not None
