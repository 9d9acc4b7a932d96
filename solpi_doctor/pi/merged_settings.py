"""The settings in effect, once the project's file is laid over the user's."""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.settings import BrokenFile, Place, SettingsFile
from solpi_doctor.pi.versions import HAS_TOOL_MODIFIERS, at_least
from solpi_doctor.system.drafts import Drafts
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened

LONGEST_SETTING = 120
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


class ToolList(Frozen):
    entries: tuple[str, ...]
    place: Place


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


def settings_in_effect(
    files: list[SettingsFile], broken: tuple[BrokenFile, ...], drafts: Drafts
) -> Settings:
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
        mcp_starts_codemode=is_only and _mcp_starts_codemode(files, drafts),
        in_effect=_shown_values(values),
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


def _shown_values(values: dict[str, Any]) -> dict[str, bool | int | float | str]:
    shown: dict[str, bool | int | float | str] = {}
    for name in (*_NAMES, *_OTHER_COMPARED):
        value = value_at(values, *name.split("."))
        if isinstance(value, bool) or (isinstance(value, int | float) and abs(value) < 2**53):
            shown[name] = value
        elif isinstance(value, str) and name in _NAMES:
            shown[name] = shortened(scrub(value), LONGEST_SETTING)
        elif value is not None:
            shown[name] = "set"
    return shown


def _mcp_starts_codemode(files: list[SettingsFile], drafts: Drafts) -> bool:
    beside = (Path(file.path).with_name("mcp.json") for file in files)
    configs = [drafts.json(str(path), allow_bom=True).value for path in beside]
    switches = (value_at(config, "autoEnableCodemode") for config in configs)
    is_allowed = next((switch for switch in switches if switch is not None), True)
    return bool(is_allowed) and any(value_at(config, "mcpServers") for config in configs)
