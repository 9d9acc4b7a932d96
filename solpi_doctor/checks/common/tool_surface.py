"""The tools as the live probe saw them, or else as flags and source text predict them."""

import re
from dataclasses import dataclass
from typing import Literal

from solpi_doctor.catalogue.finding import Basis
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Tool
from solpi_doctor.pi import versions
from solpi_doctor.pi.merged_settings import is_modifier
from solpi_doctor.pi.settings import Place
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK

MECHANISM_TOOLS = {
    FUSION: ("edit", "write"),
    PACK: ("obs_recall",),
    OCC: ("update_plan",),
}
WATCHED_TOOLS = ("edit", "write", "bash", "obs_recall", "update_plan")

_ON_BY_DEFAULT = ("edit", "write", "bash")


@dataclass(frozen=True)
class Surface:
    tools: dict[str, Tool]
    basis: Basis
    scripts_only: bool = False

    def reaches_model(self, name: str) -> bool:
        tool = self.tools.get(name)
        if tool is None:
            return False
        if tool.sent is None:
            return tool.active
        return tool.sent or (self.scripts_only and tool.active and not tool.hidden_by)


def surface_of(facts: InstallFacts) -> Surface:
    if facts.probe.tools is None:
        return Surface(_predicted(facts), "inferred")
    tools = {tool.name: tool for tool in facts.probe.tools}
    codemode = tools.get("codemode")
    scripts_only = bool(codemode and codemode.sent and not codemode.owner)
    return Surface(tools, "observed", scripts_only and bool(facts.settings.codemode_only))


def expects_codemode(facts: InstallFacts) -> bool:
    """Whether an MCP server, which the stage does not start, would bring codemode."""
    return facts.settings.mcp_starts_codemode and "--no-mcp" not in facts.flags.switches


def flag_against(facts: InstallFacts, name: str) -> str | None:
    """The Pi flag that leaves this tool out."""
    flags = facts.flags
    if _names(facts, flags.exclude_tools or (), name):
        return "--exclude-tools"
    if flags.tools is not None and not _flag_modifies(facts):
        return None if _names(facts, flags.tools, name) else "--tools"
    if (is_added := _last_word(flags.tools or (), name)) is not None:
        return None if is_added else "--tools"
    if "--no-tools" in flags.switches:
        return "--no-tools"
    if "--no-builtin-tools" in flags.switches and name in _ON_BY_DEFAULT:
        return "--no-builtin-tools"
    return None


def misread_tool_flag(facts: InstallFacts) -> Literal["pattern", "modifier"] | None:
    """A form in --tools that came with a later Pi. This one takes it for a tool's name."""
    entries = facts.flags.tools or ()
    if any("*" in entry for entry in entries) and not _pi_has(facts, versions.HAS_TOOL_PATTERNS):
        return "pattern"
    if any(map(is_modifier, entries)) and not _pi_has(facts, versions.HAS_TOOL_FLAG_MODIFIERS):
        return "modifier"
    return None


def default_tools_omit(facts: InstallFacts, name: str) -> bool:
    listed, given = facts.settings.default_tools, facts.flags.tools
    is_overruled = given is not None and (not _flag_modifies(facts) or _last_word(given, name))
    if listed is None or is_overruled or name not in _ON_BY_DEFAULT:
        return False
    if not _pi_has(facts, versions.HAS_TOOL_MODIFIERS):
        return name not in listed
    if (is_added := _last_word(listed, name)) is not None:
        return not is_added
    keeps_defaults = bool(listed) and all(map(is_modifier, listed))
    return not keeps_defaults and name not in listed


def default_tools_place(facts: InstallFacts, name: str) -> Place | None:
    """Of the lists that Pi joins, the one that leaves this tool out."""
    lists = facts.settings.tool_lists
    removing = (listed for listed in lists if _last_word(listed.entries, name) is False)
    return next(removing, lists[-1]).place if lists else facts.settings.default_tools_at


def _pi_has(facts: InstallFacts, since: str) -> bool:
    return versions.at_least(facts.toolchain.pi_version, since)


def _flag_modifies(facts: InstallFacts) -> bool:
    entries = facts.flags.tools or ()
    is_understood = _pi_has(facts, versions.HAS_TOOL_FLAG_MODIFIERS)
    return is_understood and bool(entries) and all(map(is_modifier, entries))


def _names(facts: InstallFacts, entries: tuple[str, ...], name: str) -> bool:
    if not _pi_has(facts, versions.HAS_TOOL_PATTERNS):
        return name in entries
    patterns = (".*".join(map(re.escape, re.split(r"\*+", entry))) for entry in entries)
    return any(re.fullmatch(pattern, name) for pattern in patterns)


def _last_word(entries: tuple[str, ...], name: str) -> bool | None:
    """True for +name and False for -name, whichever comes last."""
    signs = [entry[0] == "+" for entry in entries if entry in (f"+{name}", f"-{name}")]
    return signs[-1] if signs else None


def solpis_tools(facts: InstallFacts) -> tuple[str, ...]:
    return tuple(
        name for key, names in MECHANISM_TOOLS.items() if facts.is_on(key) for name in names
    )


def guessed_claims(facts: InstallFacts) -> dict[str, tuple[str, ...]]:
    claims = {loaded.path: loaded.tools for loaded in facts.suspected}
    return claims | {copy.extension.path: solpis_tools(facts) for copy in facts.loading_copies}


def _predicted(facts: InstallFacts) -> dict[str, Tool]:
    claims = guessed_claims(facts)
    loading = [extension.path for extension in facts.inventory.loading]
    tools = {}
    for name in WATCHED_TOOLS:
        claimants = (path for path in loading if name in claims.get(path, ()))
        is_off = flag_against(facts, name) or default_tools_omit(facts, name)
        tools[name] = Tool(
            name=name, owner=next(claimants, None), active=not is_off, has_then_run=True
        )
    return tools
