"""Every Pi on PATH, described from its files without running it."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.pi.manifest import nearest_package, read_manifest, text_at, value_at
from solpi_doctor.pi.versions import OH_MY_PI_SCOPE, PI_PACKAGE, RETIRED_PACKAGE
from solpi_doctor.system.files import absolute, open_regular, text_or_empty
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.programs import find_program

_HEAD_BYTES = 8192
_SHEBANG_NODE = re.compile(r"#!\s*(?:\S*/env\s+(?:-S\s+)?(node)|(\S*/node(?:js)?))(?:\s|$)")
_WRAPPED_SCRIPT = re.compile(r"""[^\s"'=]*pi-coding-agent[/\\]dist[/\\][\w/\\]*cli\.js""")
_OWN_FOLDERS = re.compile(r"_CODING_AGENT_\w*DIR=|\bHOME=|--(agent-dir|session)")

# A wrapper is any other program, such as a version manager's shim, until it has been followed to
# what it starts. A binary holds its runtime.
ExecutableKind = Literal["node", "wrapper", "binary"]


class PiExecutable(Frozen):
    path: str
    kind: ExecutableKind
    interpreter: str | None = None
    package: str | None = None
    package_dir: str | None = None
    version: str | None = None
    node_range: str | None = None
    brand: str = "pi"
    config_dir_name: str = ".pi"
    sets_own_folders: bool = False
    # Installed by a project's package.json, and not globally.
    is_dependency: bool = False

    @property
    def is_retired(self) -> bool:
        return self.package == RETIRED_PACKAGE

    @property
    def is_oh_my_pi(self) -> bool:
        return Path(self.path).stem == "omp" or (self.package or "").startswith(OH_MY_PI_SCOPE)


def on_path(name: str) -> list[str]:
    """Each distinct program of this name, the one that a shell would run first."""
    found: dict[str, str] = {}
    for folder in os.get_exec_path():
        if program := find_program(name, folder or os.curdir):
            found.setdefault(os.path.realpath(program), os.path.abspath(program))
    return list(found.values())


def quiet_node() -> dict[str, str]:
    """The user's environment, less what makes Node run their code or write a cache."""
    hooks = ("NODE_OPTIONS", "NODE_V8_COVERAGE")
    kept = {name: value for name, value in os.environ.items() if name not in hooks}
    return kept | {"NODE_DISABLE_COMPILE_CACHE": "1"}


def chosen_pi(named: str | None) -> PiExecutable | None:
    program = find_program(os.path.expanduser(named or "pi"))
    return describe(os.path.abspath(program)) if program else None


def describe(path: str) -> PiExecutable:
    real = os.path.realpath(path)
    head = head_of(real)
    if shebang := _SHEBANG_NODE.match(head):
        return starting(path, "node", real).but(interpreter=shebang[1] or shebang[2])
    if "\0" in head:
        is_pi = _is_pi_manifest(read_manifest(os.path.dirname(real)))
        return starting(path, "binary", real) if is_pi else starting(path, "wrapper", "")
    if release := _installers_release(real):
        return starting(path, "wrapper", release).but(interpreter=_installers_node())
    pi = starting(path, "wrapper", _wrapped_script(head, os.path.dirname(real)))
    return pi.but(sets_own_folders=_OWN_FOLDERS.search(head) is not None)


def starting(
    path: str, kind: ExecutableKind, file: str, environment: Mapping[str, str] = os.environ
) -> PiExecutable:
    """The program at `path`, which starts this file of Pi's."""
    package = nearest_package(file) if file else None
    folder, manifest = package if package and _is_pi_manifest(package[1]) else (None, {})
    # The variable gives Pi its name and its folders. The code that runs stays the same.
    branding = manifest
    if override := environment.get("PI_PACKAGE_DIR"):
        branding = read_manifest(absolute(override))
        if not folder and _is_pi_manifest(branding):
            folder, manifest = absolute(override), branding
    owner, is_installed, _ = (folder or "").partition(f"{os.sep}node_modules{os.sep}")
    return PiExecutable(
        path=path,
        kind=kind,
        package=text_at(manifest, "name"),
        package_dir=folder,
        version=text_at(manifest, "version"),
        node_range=text_at(manifest, "engines", "node"),
        brand=text_at(branding, "piConfig", "name") or "pi",
        config_dir_name=text_at(branding, "piConfig", "configDir") or ".pi",
        is_dependency=bool(is_installed and read_manifest(owner)),
    )


def head_of(path: str) -> str:
    try:
        with open_regular(path) as stream:
            # os.fsdecode refuses such bytes on Windows.
            return stream.read(_HEAD_BYTES).decode(errors="surrogateescape")
    except OSError:
        return ""


def _installers_release(launcher: str) -> str:
    """The manifest of the release that the launcher of Pi's own installer starts, or nothing."""
    install = Path(launcher).parent.parent / "install"
    version = text_or_empty(install / "current-version").strip()
    manifest = install / "releases" / version / "node_modules" / PI_PACKAGE / "package.json"
    return str(manifest) if version and os.path.isfile(manifest) else ""


def _installers_node() -> str | None:
    data = absolute(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
    return find_program(os.path.join(data, "pi-node", "current", "bin", "node"))


def _wrapped_script(wrapper: str, folder: str) -> str:
    """The script that a shim of npm, pnpm or Yarn starts, or nothing."""
    for spelled in _WRAPPED_SCRIPT.findall(wrapper):
        relative = re.sub(r"^(\$basedir|%~?dp0%?)[/\\]?", "", spelled)
        script = absolute(re.sub(r"^\$\{?HOME\}?(?=/)", "~", relative), folder)
        if os.path.isfile(script):
            return os.path.realpath(script)
    return ""


def _is_pi_manifest(manifest: dict[str, Any]) -> bool:
    name = text_at(manifest, "name") or ""
    return name.endswith("pi-coding-agent") or value_at(manifest, "piConfig") is not None
