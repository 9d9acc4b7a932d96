"""Every Pi on PATH, described from its files without running it."""

import os
import re
import shutil
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.pi.manifest import nearest_package, read_manifest, text_at, value_at
from solpi_doctor.pi.versions import OH_MY_PI_SCOPE
from solpi_doctor.system.files import absolute, open_regular
from solpi_doctor.system.model import Frozen

_HEAD_BYTES = 8192
_SHEBANG_NODE = re.compile(r"#!\s*(?:\S*/env\s+(?:-S\s+)?(node)|(\S*/node(?:js)?))(?:\s|$)")
_WRAPPED_SCRIPT = re.compile(r"""[^\s"'=]*pi-coding-agent[/\\]dist[/\\][\w/\\]*cli\.js""")


class PiExecutable(Frozen):
    path: str
    # A wrapper is any other script, such as a version manager's shim. A binary holds its runtime.
    kind: Literal["node", "wrapper", "binary"]
    interpreter: str | None = None
    package: str | None = None
    package_dir: str | None = None
    version: str | None = None
    node_range: str | None = None
    brand: str = "pi"
    config_dir_name: str = ".pi"
    sets_own_folders: bool = False

    @property
    def is_oh_my_pi(self) -> bool:
        return Path(self.path).stem == "omp" or (self.package or "").startswith(OH_MY_PI_SCOPE)


def on_path(name: str) -> list[str]:
    """Each distinct program of this name, the one that a shell would run first."""
    found: dict[str, str] = {}
    for folder in os.get_exec_path():
        if program := shutil.which(name, path=folder or os.curdir):
            found.setdefault(os.path.realpath(program), os.path.abspath(program))
    return list(found.values())


def quiet_node() -> dict[str, str]:
    """The user's environment, less what makes Node run their code or write a cache."""
    hooks = ("NODE_OPTIONS", "NODE_V8_COVERAGE")
    kept = {name: value for name, value in os.environ.items() if name not in hooks}
    return kept | {"NODE_DISABLE_COMPILE_CACHE": "1"}


def chosen_pi(named: str | None) -> PiExecutable | None:
    program = shutil.which(os.path.expanduser(named or "pi"))
    return describe(os.path.abspath(program)) if program else None


def describe(path: str) -> PiExecutable:
    real = os.path.realpath(path)
    head = head_of(real)
    shebang = _SHEBANG_NODE.match(head)
    kind: Literal["node", "wrapper", "binary"]
    if shebang:
        kind, script = "node", real
    elif "\0" in head and _is_pi_manifest(read_manifest(os.path.dirname(real))):
        kind, script = "binary", real
    else:
        kind, script = "wrapper", _wrapped_script(head, os.path.dirname(real))
    folder, manifest = _package_of(script)
    return PiExecutable(
        path=path,
        kind=kind,
        interpreter=(shebang[1] or shebang[2]) if shebang else None,
        package=text_at(manifest, "name"),
        package_dir=folder,
        version=text_at(manifest, "version"),
        node_range=text_at(manifest, "engines", "node"),
        brand=text_at(manifest, "piConfig", "name") or "pi",
        config_dir_name=text_at(manifest, "piConfig", "configDir") or ".pi",
        sets_own_folders=kind == "wrapper"
        and re.search(r"_CODING_AGENT_\w*DIR=|\bHOME=|--(agent-dir|session)", head) is not None,
    )


def head_of(path: str) -> str:
    try:
        with open_regular(path) as stream:
            return os.fsdecode(stream.read(_HEAD_BYTES))
    except OSError:
        return ""


def _wrapped_script(wrapper: str, folder: str) -> str:
    """The script that a shim of npm, pnpm or Yarn starts, or nothing."""
    for spelled in _WRAPPED_SCRIPT.findall(wrapper):
        relative = re.sub(r"^(\$basedir|%~?dp0%?)[/\\]", "", spelled)
        script = absolute(re.sub(r"^\$\{?HOME\}?(?=/)", "~", relative), folder)
        if os.path.isfile(script):
            return os.path.realpath(script)
    return ""


def _package_of(script: str) -> tuple[str | None, dict[str, Any]]:
    if override := os.environ.get("PI_PACKAGE_DIR"):
        return absolute(override), read_manifest(absolute(override))
    package = nearest_package(script) if script else None
    return package if package and _is_pi_manifest(package[1]) else (None, {})


def _is_pi_manifest(manifest: dict[str, Any]) -> bool:
    name = text_at(manifest, "name") or ""
    return name.endswith("pi-coding-agent") or value_at(manifest, "piConfig") is not None
