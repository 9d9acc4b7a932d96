"""Pi's settings.json files."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.pi.manifest import texts_at, value_at
from solpi_doctor.pi.setting_shapes import wrong_shapes
from solpi_doctor.pi.versions import ACCEPTS_BOM, at_least
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.json_file import JsonFile, JsonProblem, read_json_file
from solpi_doctor.system.model import Frozen


class Place(Frozen):
    path: str
    line: int | None = None
    column: int | None = None


class BrokenFile(Frozen):
    path: str
    problem: JsonProblem
    # What Pi does with a settings file: takes it as empty, crashes, or misreads one value.
    effect: Literal["empty", "crash", "misread"] = "empty"


@dataclass(frozen=True)
class SettingsFile:
    """The whole file, secrets included, so it never becomes a fact."""

    path: str
    values: dict[str, Any]
    source: JsonFile
    broken: BrokenFile | None = None

    def place(self, *keys: str | int) -> Place:
        line, column = (self.source.text and self.source.position(*keys)) or (None, None)
        return Place(path=self.path, line=line, column=column)


class Settings(Frozen):
    """Where the settings that bear on SoL-Pi are set. Shell values are commands, and stay out."""

    broken: tuple[BrokenFile, ...] = ()
    shell_path: Place | None = None
    shell_prefix: Place | None = None
    default_tools: tuple[str, ...] | None = None
    default_tools_at: Place | None = None
    codemode_only: Place | None = None
    mcp_starts_codemode: bool = False


def read_pi_file(path: str, pi_version: str | None, drafts: Drafts = AS_ON_DISK) -> JsonFile:
    return drafts.json(path, allow_bom=at_least(pi_version, ACCEPTS_BOM))


def read_settings(path: str, pi_version: str | None, drafts: Drafts = AS_ON_DISK) -> SettingsFile:
    file = read_pi_file(path, pi_version, drafts)
    if isinstance(file.value, dict):
        broken = _wrong_shape(path, file, pi_version) or _unlockable(path)
        is_used = not broken or broken.effect == "misread"
        return SettingsFile(path, file.value if is_used else {}, file, broken)
    is_empty = file.text == "" and file.problem is not None and file.problem.kind == "invalid"
    if not file.exists or is_empty:
        return SettingsFile(path, {}, file, _shut_out(path))
    problem = file.problem or JsonProblem(kind="invalid", cause="it is not a JSON object")
    return SettingsFile(path, {}, file, BrokenFile(path=path, problem=problem))


def _wrong_shape(path: str, file: JsonFile, pi_version: str | None) -> BrokenFile | None:
    shapes = wrong_shapes(file.value, pi_version)
    shape = max(shapes, key=lambda one: one.is_fatal, default=None)
    if not shape:
        return None
    line, column = file.position(*shape.keys) or (None, None)
    problem = JsonProblem(
        kind="invalid",
        cause=f"{shape.name} has the wrong type",
        remedy=f"Make it {shape.wanted}, or delete it.",
        line=line,
        column=column,
    )
    return BrokenFile(path=path, problem=problem, effect="crash" if shape.is_fatal else "misread")


def _shut_out(path: str) -> BrokenFile | None:
    """A file behind a folder that is closed to the user only seems to be absent."""
    try:
        os.stat(path)
    except PermissionError:
        cause, remedy = "you may not enter its folder", "Check that folder's owner and mode."
        problem = JsonProblem(kind="unreadable", cause=cause, remedy=remedy)
        return BrokenFile(path=path, problem=problem)
    except OSError:
        pass
    return None


def _unlockable(path: str) -> BrokenFile | None:
    folder = os.path.dirname(path)
    if os.access(folder, os.W_OK) or not os.path.exists(folder):
        return None
    problem = JsonProblem(
        kind="unreadable",
        cause="its folder is read-only, and Pi puts a lock there first",
        remedy="Make the folder writable. The file itself can stay read-only.",
    )
    return BrokenFile(path=path, problem=problem)


def summarise(files: list[SettingsFile], broken: tuple[BrokenFile, ...]) -> Settings:
    """`files` are those in effect, the one that wins first."""

    def winner(*keys: str) -> SettingsFile | None:
        return next((file for file in files if value_at(file.values, *keys) is not None), None)

    def place_if_set(key: str) -> Place | None:
        file = winner(key)
        return file.place(key) if file and file.values[key] else None

    tools, codemode = winner("defaultTools"), winner("codemode", "mode")
    is_only = codemode and value_at(codemode.values, "codemode", "mode") == "only"
    return Settings(
        broken=broken,
        shell_path=place_if_set("shellPath"),
        shell_prefix=place_if_set("shellCommandPrefix"),
        default_tools=tuple(texts_at(tools.values, "defaultTools") or ()) if tools else None,
        default_tools_at=tools.place("defaultTools") if tools else None,
        codemode_only=codemode.place("codemode", "mode") if codemode and is_only else None,
        mcp_starts_codemode=bool(is_only) and _mcp_starts_codemode(files),
    )


def _mcp_starts_codemode(files: list[SettingsFile]) -> bool:
    beside = (Path(file.path).with_name("mcp.json") for file in files)
    configs = [read_json_file(path, allow_bom=True).value for path in beside]
    switches = (value_at(config, "autoEnableCodemode") for config in configs)
    is_allowed = next((switch for switch in switches if switch is not None), True)
    return bool(is_allowed) and any(value_at(config, "mcpServers") for config in configs)
