"""The tools as the live probe saw them, or else as flags and source text predict them."""

from dataclasses import dataclass
from fnmatch import fnmatchcase

from solpi_doctor.catalogue.finding import Basis
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Tool
from solpi_doctor.pi import versions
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


def flag_against(facts: InstallFacts, name: str) -> str | None:
    """The Pi flag that leaves this tool out."""
    flags = facts.flags
    if any(fnmatchcase(name, pattern) for pattern in flags.exclude_tools or ()):
        return "--exclude-tools"
    if flags.tools is not None and not _are_modifiers(facts, flags.tools):
        return None if any(fnmatchcase(name, pattern) for pattern in flags.tools) else "--tools"
    if f"-{name}" in (flags.tools or ()):
        return "--tools"
    if "--no-tools" in flags.switches:
        return "--no-tools"
    return (
        "--no-builtin-tools"
        if "--no-builtin-tools" in flags.switches and name in _ON_BY_DEFAULT
        else None
    )


def default_tools_omit(facts: InstallFacts, name: str) -> bool:
    listed = facts.settings.default_tools
    if listed is None or name in (facts.flags.tools or ()):
        return False
    if f"-{name}" in listed:
        return True
    return name in _ON_BY_DEFAULT and name not in listed and not _are_modifiers(facts, listed)


def _are_modifiers(facts: InstallFacts, entries: tuple[str, ...]) -> bool:
    understood = versions.at_least(facts.toolchain.pi_version, versions.HAS_TOOL_MODIFIERS)
    return understood and bool(entries) and all(one.startswith(("+", "-")) for one in entries)


def solpis_tools(facts: InstallFacts) -> tuple[str, ...]:
    return tuple(
        name for key, names in MECHANISM_TOOLS.items() if facts.is_on(key) for name in names
    )


def guessed_claims(facts: InstallFacts) -> dict[str, tuple[str, ...]]:
    claims = {one.path: one.tools for one in facts.suspected}
    return claims | {copy.extension.path: solpis_tools(facts) for copy in facts.loading_copies}


def _predicted(facts: InstallFacts) -> dict[str, Tool]:
    claims = guessed_claims(facts)
    tools = {}
    for name in WATCHED_TOOLS:
        claimants = (
            one.path for one in facts.inventory.loading if name in claims.get(one.path, ())
        )
        is_off = flag_against(facts, name) or default_tools_omit(facts, name)
        tools[name] = Tool(
            name=name, owner=next(claimants, None), active=not is_off, has_then_run=True
        )
    return tools
