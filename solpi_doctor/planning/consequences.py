"""What a step costs: the difference between an install's facts before and after it."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Remedy
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.common.tool_surface import (
    WATCHED_TOOLS,
    default_tools_omit,
    flag_against,
    surface_of,
)
from solpi_doctor.checks.extensions.duplicates import duplicates_in
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.solpi.config.file import REDUCER
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable

# The settings that say where requests go, and those that limit what is run or sent.
_GUARDED_SETTINGS = (
    "defaultProvider", "defaultModel", "enabledModels", "httpProxy",
    "shellCommandPrefix", "shellPath", "npmCommand", "images.blockImages",
)  # fmt: skip
_PLAIN_SHELLS = ("bash", "sh", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd")
_TOOLS = tuple(dict.fromkeys((*versions.BUILTIN_TOOLS, *WATCHED_TOOLS)))


class Consequence(NamedTuple):
    # Such as "jail.ts no longer loads".
    clause: str
    # It removes a protection, grants a tool, or changes where data is sent.
    is_risk: bool = False


def shown_by_files(before: InstallFacts, after: InstallFacts) -> Iterator[Consequence]:
    """Mending a file that Pi could not use only brings back what the user wrote."""
    if not before.settings.broken:
        yield from _tools_granted(before, after)
        yield from _settings_changed(before, after)
    yield from _flags_dropped(before, after)
    if before.config is not None and after.config is not None:
        for key in before.mechanisms_on:
            if not after.is_on(key):
                yield Consequence(f"{key} is off")
        if (route := _reducer_route(after)) not in (None, _reducer_route(before)):
            yield Consequence(printable(f"build logs go to {route}"), is_risk=True)


def protections_lost(
    remedy: Remedy, facts: InstallFacts, protections: Mapping[str, str]
) -> Iterator[Consequence]:
    """A switch of the extension's own takes only what it names, and a second copy nothing."""
    if remedy.cost == "own-switch":
        return
    copies = (set(duplicate.paths) for duplicate in duplicates_in(facts))
    doubled = {path for paths in copies if paths - set(remedy.takes_from) for path in paths}
    for path in remedy.takes_from:
        if protections.get(path) and path not in doubled:
            lost = printable(protections[path])
            yield Consequence(f"with {name_of(facts, path)} goes {lost}", is_risk=True)


def shown_by_pi(
    before: InstallFacts, after: InstallFacts, remedies: Sequence[Remedy]
) -> Iterator[Consequence]:
    """What only a start shows, less what these remedies name as their loss."""
    named = {path for remedy in remedies for path in remedy.takes_from}
    old, new = surface_of(before), surface_of(after)
    lost = [
        name
        for name, tool in old.tools.items()
        if old.reaches_model(name) and not new.reaches_model(name)
        if tool.owner not in named and not before.is_solpi(tool.owner)
    ]
    if lost:
        yield Consequence(printable(f"the model no longer has {listed(lost)}"))
    # What a flag or a setting lets in has been counted already.
    withheld = (name for name in _allowed_tools(before) if not old.reaches_model(name))
    own = (name for name in withheld if name in versions.BUILTIN_TOOLS)
    if granted := [name for name in own if new.reaches_model(name)]:
        yield Consequence(f"the model gets {listed(granted)}", is_risk=True)
    was, now = (facts.machine.model_choice for facts in (before, after))
    if was and now and was.picked and now.picked and not was.obstacle and was.picked != now.picked:
        yield Consequence(printable(f"requests go to {now.picked.name}"), is_risk=True)


def can_be_compared(facts: InstallFacts) -> bool:
    """Whether Pi started with what the user wrote."""
    return facts.probe.has_started and not (facts.settings.broken or facts.machine.file_faults)


def _tools_granted(before: InstallFacts, after: InstallFacts) -> Iterator[Consequence]:
    if granted := [name for name in _allowed_tools(after) if name not in _allowed_tools(before)]:
        yield Consequence(f"the model gets {listed(granted)}", is_risk=True)


def _allowed_tools(facts: InstallFacts) -> list[str]:
    """As the user meant them, so also where this Pi is too old for a form such as +grep."""
    if pi := facts.toolchain.pi:
        reader = pi.but(version=versions.HAS_TOOL_FLAG_MODIFIERS)
        facts = facts.but(toolchain=facts.toolchain.but(pi=reader))
    return [
        name
        for name in _TOOLS
        if not (flag_against(facts, name) or default_tools_omit(facts, name))
    ]


def _settings_changed(before: InstallFacts, after: InstallFacts) -> Iterator[Consequence]:
    old, new = before.settings.in_effect or {}, after.settings.in_effect or {}
    shell = before.machine.configured_shell
    is_plain_shell = bool(shell and PurePath(shell.path or "").stem.lower() in _PLAIN_SHELLS)
    for key in old | new:
        if old.get(key) != new.get(key):
            how = "no longer applies" if key not in new else f"becomes {new[key]}"
            is_risk = key in _GUARDED_SETTINGS and not (key == "shellPath" and is_plain_shell)
            yield Consequence(printable(f'the setting "{key}" {how}'), is_risk)


def _flags_dropped(before: InstallFacts, after: InstallFacts) -> Iterator[Consequence]:
    dropped = set(before.flags.switches) - set(after.flags.switches)
    if "--no-session" in dropped:
        yield Consequence("Pi saves each session")
    if "--no-mcp" in dropped:
        yield Consequence("the model gets the tools of your MCP servers", is_risk=True)
    was_loading = {extension.path for extension in before.inventory.loading}
    added = {extension.path for extension in after.inventory.loading} - was_loading
    if "--no-extensions" in dropped and not all(map(after.is_solpi, added)):
        yield Consequence("your other extensions load, with their tools", is_risk=True)


def _reducer_route(facts: InstallFacts) -> str | None:
    config = facts.config or {}
    names = (config.get(f"{REDUCER}{part}") for part in ("Provider", "Model"))
    return "/".join(map(str, names)) if config.get(REDUCER) else None
