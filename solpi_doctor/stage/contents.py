"""Filling the stage with stand-ins for Pi's folders. Extension code stays where it is."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

from solpi_doctor.pi.host import BUILTIN_PREFIX, Host
from solpi_doctor.pi.locations import pi_path
from solpi_doctor.pi.manifest import text_at, texts_at
from solpi_doctor.pi.model_files import MCP
from solpi_doctor.pi.packages import ListedPackage, Scope
from solpi_doctor.pi.trust import SKILLS_FOLDER, TRUST_STORE
from solpi_doctor.stage.credentials import CREDENTIAL_FILES, blanked
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.mcp import staged_mcp
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import MIB, TooLargeError

# Extensions keep their settings in Pi's folders, and those can decide which tools they claim.
_DATA_FILE = re.compile(r"(?i)(?!package(-lock)?\.json$).*\.(json[c5]?|ya?ml|toml|ini|md)")
PIS_FOLDERS = {"sessions", "npm", "git", "node_modules", "bin", "tmp", "skills", "themes"}
_WRITTEN_HERE = ("settings.json", TRUST_STORE)
_DEEPEST = 3
_MOST_FILES = 500
LARGEST_COPY = 8 * MIB
# The probe has Pi read these where they really are.
_RESOURCES = ("skills", "prompts", "themes")
_DROPPED_SETTINGS = ("sessionDir", "httpProxy", "npmCommand", *_RESOURCES)
# An extension that looks at another's files gets copies, which Pi must not load as well.
_NOTHING_FROM_THE_STAGE = "!extensions/**"


def fill(stage: Stage, host: Host) -> None:
    real, trust = host.locations, host.trust
    if os.path.isdir(real.project_dir):
        stage.project_dir.mkdir()
    _copy_data(real.agent_dir, stage.agent_dir, host)
    _copy_data(real.project_dir, stage.project_dir, host)
    # For a theme that its loader does not have, Pi itself opens the file of that name.
    _copy_data(os.path.join(real.agent_dir, "themes"), stage.agent_dir / "themes", host)
    _write_drafts(stage, host)
    _write_json(stage.agent_dir / "settings.json", _settings(host, "user"))
    for guarded in trust.guarded:
        is_skills = guarded.endswith(SKILLS_FOLDER)
        name = os.path.basename(guarded)
        stand_in = stage.project / SKILLS_FOLDER if is_skills else stage.project_dir / name
        if not stand_in.suffix:
            stand_in.mkdir(parents=True, exist_ok=True)
        elif not stand_in.exists():
            _write_json(stand_in, {})
    # An untrusted project's code is not even named, in case something on the stage grants trust.
    if trust.guarded and trust.headless:
        _write_json(stage.project_dir / "settings.json", _settings(host, "project"))
    for scope in host.scopes(trust.headless):
        if (copy := (stage.project_dir if scope == "project" else stage.agent_dir) / MCP).exists():
            _write_json(copy, staged_mcp(host, scope, stage.rules.enforced))
    if trust.saved is not None:
        _write_json(stage.agent_dir / TRUST_STORE, {str(stage.project): trust.saved})


def shell_settings(host: Host) -> dict[str, str | None]:
    files = host.files_in_effect
    path, prefix = (
        next((text_at(file.values, key) for file in files if key in file.values), None)
        for key in ("shellPath", "shellCommandPrefix")
    )
    return {"path": path and pi_path(path, host.locations.project), "prefix": prefix}


def resources_plan(host: Host) -> dict[str, Any]:
    """What Pi's loader needs to find the real skills, prompts, themes and context files."""
    real, trust = host.locations, host.trust
    settings: dict[str, Any] = {"global": {}, "project": {}}
    for scope in host.scopes(trust.headless):
        values = host.files[scope].values
        named = {key: values[key] for key in _RESOURCES if key in values}
        key = "project" if scope == "project" else "global"
        settings[key] = named | {"packages": installed_packages(host, scope)}
    can_be_withdrawn = trust.headless and trust.guarded and trust.ground != "flag"
    return {
        "cwd": real.project,
        "agentDir": real.agent_dir,
        "home": real.home,
        "settings": settings,
        "trust": [True, False] if can_be_withdrawn else [trust.headless],
    }


def installed_packages(host: Host, scope: Scope) -> list[str | dict[str, Any]]:
    """Named by their folders, so that Pi neither installs one nor runs npm to find it."""
    packages = host.packages(host.trust.headless)
    installed = (package for package in packages if package.state == "installed")
    return [_by_folder(package) for package in installed if package.scope == scope]


def _by_folder(package: ListedPackage) -> str | dict[str, Any]:
    if package.options is None:
        return package.folder
    return package.options | {"source": package.folder}


def _write_drafts(stage: Stage, host: Host) -> None:
    """Settings and trust reach the stage through the host, which has read their drafts."""
    pis_folders = (stage.agent_dir, stage.project_dir)
    for path, draft in host.drafts.by_path.items():
        copy = stage.staged(path)
        if (
            copy
            and copy.name not in CREDENTIAL_FILES
            and not (copy.parent in pis_folders and copy.name in _WRITTEN_HERE)
        ):
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(draft.data or b"")


def _settings(host: Host, scope: Scope) -> dict[str, Any]:
    """The user's settings with real, absolute paths, which Pi resolves and orders itself."""
    values = host.files[scope].values
    loose = [extension for extension in host.loose if extension.scope == scope]
    builtin = [entry for entry in texts_at(values, "extensions") or () if BUILTIN_PREFIX in entry]
    named = [extension.path for extension in loose if extension.origin == "setting"]
    off = [f"-{extension.path}" for extension in loose if not extension.enabled]
    folder = os.path.join(host.locations.base(scope), "extensions")
    packages = [
        _by_folder(package)
        for package in host.packages(host.trust.headless)
        if package.scope == scope and any(package.files())
    ]
    staged = {key: value for key, value in values.items() if key not in _DROPPED_SETTINGS}
    if shell := text_at(staged, "shellPath"):
        staged["shellPath"] = pi_path(shell, host.locations.project)
    if isinstance(keys := staged.get("apiKeys"), dict):
        staged["apiKeys"] = dict.fromkeys(keys, "dummy")
    extensions = [*named, folder, *off, *builtin, _NOTHING_FROM_THE_STAGE]
    return staged | {"extensions": extensions, "packages": packages}


def _copy_data(source: str, target: Path, host: Host) -> None:
    for file in islice(data_files(source, host.locations.agent_dir), _MOST_FILES):
        copy = target / os.path.relpath(file, source)
        data = None
        if copy.name in CREDENTIAL_FILES:
            data = blanked(file, host.drafts).encode()
        elif copy.parent != target or copy.name not in _WRITTEN_HERE:
            with suppress(OSError, TooLargeError):
                data = read_small(file, LARGEST_COPY)
        if data is not None:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(data)


def data_files(source: str, agent_dir: str) -> Iterator[str]:
    """Shallowest first, so that the cap on their number never costs one of Pi's own."""
    level = [source]
    for _ in range(_DEEPEST):
        deeper = []
        for folder in level:
            with suppress(OSError):
                for entry in list(os.scandir(folder)):
                    is_skipped = entry.name in PIS_FOLDERS or entry.name.startswith(".")
                    if os.path.isdir(entry) and not is_skipped and entry.path != agent_dir:
                        deeper.append(entry.path)
                    elif _DATA_FILE.fullmatch(entry.name) and os.path.isfile(entry):
                        yield entry.path
        level = deeper[:_MOST_FILES]


def _write_json(path: Path, value: object) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))
