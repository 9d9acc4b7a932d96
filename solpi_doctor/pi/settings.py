"""Pi's settings.json files."""

import copy
import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.setting_shapes import Harm, WrongShape, wrong_shapes
from solpi_doctor.pi.versions import ACCEPTS_BOM, HAS_TOOL_MODIFIERS, at_least
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.json_file import JsonFile, JsonProblem, read_json_file
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened

LONGEST_NAME = 120
_MOST_SHAPES = 20
# The settings that change how a session runs. Only the first kind has text that is safe to show.
_NAMES = (
    "defaultProvider", "defaultModel", "defaultThinkingLevel", "defaultProjectTrust", "transport",
    "steeringMode", "followUpMode", "codemode.mode", "cacheWarming",
)  # fmt: skip
_OTHER_COMPARED = (
    "compaction.enabled", "compaction.reserveTokens", "compaction.keepRecentTokens",
    "compaction.modelOverrides", "retry.enabled", "retry.maxRetries", "retry.baseDelayMs",
    "retry.provider.timeoutMs", "retry.provider.maxRetries", "httpIdleTimeoutMs", "httpProxy",
    "enabledModels", "sessionDir", "shellPath", "shellCommandPrefix", "npmCommand",
    "images.blockImages",
)  # fmt: skip


class Place(Frozen):
    path: str
    line: int | None = None
    column: int | None = None


class BrokenFile(Frozen):
    path: str
    problem: JsonProblem
    # What Pi does with a settings file: takes it as empty, or suffers from its worst value.
    effect: Literal["empty"] | Harm = "empty"
    # The worst first.
    shapes: tuple[WrongShape, ...] = ()


class ToolList(Frozen):
    entries: tuple[str, ...]
    place: Place


@dataclass(frozen=True)
class SettingsFile:
    """The whole file, secrets included, so it never becomes a fact."""

    path: str
    values: dict[str, Any]
    source: JsonFile
    broken: BrokenFile | None = None
    pi_version: str | None = None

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
    # The lists that Pi joins into `default_tools`, the one that wins first.
    tool_lists: tuple[ToolList, ...] = ()
    codemode_only: Place | None = None
    mcp_starts_codemode: bool = False
    # By dotted key. A command, a path or a list is only "set". Null in a bundle that does not say.
    in_effect: dict[str, bool | int | float | str] | None = None


def read_pi_file(path: str, pi_version: str | None, drafts: Drafts = AS_ON_DISK) -> JsonFile:
    return drafts.json(path, allow_bom=at_least(pi_version, ACCEPTS_BOM))


def read_settings(
    path: str, pi_version: str | None, drafts: Drafts = AS_ON_DISK, *, is_project: bool = False
) -> SettingsFile:
    file = read_pi_file(path, pi_version, drafts)
    values: dict[str, Any] = {}
    if isinstance(file.value, dict):
        shapes = list(wrong_shapes(file.value, pi_version, is_project=is_project))
        broken = _of_wrong_shapes(path, file, shapes) or _unlockable(path)
        if not broken or broken.effect not in ("empty", "crash"):
            values = _staged_values(file, shapes)
    elif not file.exists or is_empty(file):
        broken = _shut_out(path)
    else:
        problem = file.problem or JsonProblem(kind="invalid", cause="it is not a JSON object")
        broken = BrokenFile(path=path, problem=problem)
    return SettingsFile(path, values, file, broken, pi_version)


def is_empty(file: JsonFile) -> bool:
    return file.text == "" and file.problem is not None and file.problem.kind == "invalid"


def _of_wrong_shapes(path: str, file: JsonFile, shapes: list[WrongShape]) -> BrokenFile | None:
    if not shapes:
        return None
    worst = min(shapes, key=lambda shape: get_args(Harm).index(shape.harm))
    remedy = f"Make it {worst.wanted}, or delete it."
    problem = file.problem_at(worst.keys, f"{worst.name} has the wrong type", remedy)
    listed = (worst, *(shape for shape in shapes if shape is not worst))[:_MOST_SHAPES]
    return BrokenFile(path=path, problem=problem, effect=worst.harm, shapes=listed)


def _staged_values(file: JsonFile, shapes: list[WrongShape]) -> dict[str, Any]:
    """A value that has a finding of its own must not fail the stage too, and earn a second."""
    values: dict[str, Any] = copy.deepcopy(file.value)
    for shape in shapes:
        if shape.harm != "misread":
            parent: Any = values
            for key in shape.keys[:-1]:
                parent = parent[key]
            del parent[shape.keys[-1]]
    return values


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


def merged(files: list[SettingsFile]) -> dict[str, Any]:
    """`files` are those in effect, the one that wins first. Objects merge, and the rest replace."""
    return functools.reduce(_overlaid, (file.values for file in reversed(files)), {})


def _overlaid(base: dict[str, Any], overlay: dict[str, Any]) -> dict[str, Any]:
    values = base | overlay
    for key in base.keys() & overlay.keys():
        if isinstance(base[key], dict) and isinstance(overlay[key], dict):
            values[key] = _overlaid(base[key], overlay[key])
    return values


def place_in_effect(files: list[SettingsFile], *keys: str) -> Place | None:
    """Where the value that counts is set. None when that value is absent, null or empty."""
    if not value_at(merged(files), *keys):
        return None
    return next(file for file in files if value_at(file.values, *keys)).place(*keys)


def summarise(files: list[SettingsFile], broken: tuple[BrokenFile, ...]) -> Settings:
    """`files` are those in effect, the one that wins first."""
    values = merged(files)
    is_only = value_at(values, "codemode", "mode") == "only"
    tool_lists = tuple(_tool_lists(files))
    tools = tuple(entry for listed in reversed(tool_lists) for entry in listed.entries)
    return Settings(
        broken=broken,
        shell_path=place_in_effect(files, "shellPath"),
        shell_prefix=place_in_effect(files, "shellCommandPrefix"),
        default_tools=tools if tool_lists else None,
        default_tools_at=tool_lists[0].place if tool_lists else None,
        tool_lists=tool_lists,
        codemode_only=place_in_effect(files, "codemode", "mode") if is_only else None,
        mcp_starts_codemode=is_only and _mcp_starts_codemode(files),
        in_effect=_in_effect(values),
    )


def _tool_lists(files: list[SettingsFile]) -> Iterator[ToolList]:
    """A list of nothing but +name and -name is joined to the one below it, where Pi knows those."""
    for file in files:
        if "defaultTools" not in file.values:
            continue
        listed = file.values["defaultTools"]
        if not isinstance(listed, list):
            return
        entries = tuple(entry for entry in listed if isinstance(entry, str))
        yield ToolList(entries=entries, place=file.place("defaultTools"))
        joins = at_least(file.pi_version, HAS_TOOL_MODIFIERS) and all(map(is_modifier, entries))
        if not joins:
            return


def is_modifier(entry: str) -> bool:
    return entry.startswith(("+", "-"))


def _in_effect(values: dict[str, Any]) -> dict[str, bool | int | float | str]:
    shown: dict[str, bool | int | float | str] = {}
    for name in (*_NAMES, *_OTHER_COMPARED):
        value = value_at(values, *name.split("."))
        if isinstance(value, bool) or (isinstance(value, int | float) and abs(value) < 2**53):
            shown[name] = value
        elif isinstance(value, str) and name in _NAMES:
            shown[name] = shortened(scrub(value), LONGEST_NAME)
        elif value is not None:
            shown[name] = "set"
    return shown


def _mcp_starts_codemode(files: list[SettingsFile]) -> bool:
    beside = (Path(file.path).with_name("mcp.json") for file in files)
    configs = [read_json_file(path, allow_bom=True).value for path in beside]
    switches = (value_at(config, "autoEnableCodemode") for config in configs)
    is_allowed = next((switch for switch in switches if switch is not None), True)
    return bool(is_allowed) and any(value_at(config, "mcpServers") for config in configs)
