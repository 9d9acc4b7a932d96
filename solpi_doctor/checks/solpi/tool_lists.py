"""Pi's flags and its defaultTools setting, where they leave out a tool that SoL-Pi needs.

Each remedy restores all such tools at once, so that findings share it, and keeps the other choices.
"""

from fnmatch import fnmatchcase

from solpi_doctor.catalogue.finding import Remedy
from solpi_doctor.checks.common.from_changes import by_members, by_starting_pi
from solpi_doctor.checks.common.naming import spelled
from solpi_doctor.checks.common.tool_surface import (
    default_tools_omit,
    default_tools_place,
    misread_tool_flag,
    solpis_tools,
)
from solpi_doctor.install.changes import SetFlags, SetKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.pi.merged_settings import is_modifier
from solpi_doctor.pi.settings import Place
from solpi_doctor.solpi.config.file import FUSION

_PIS_DEFAULTS = ("read", "bash", "edit", "write")
_MISREADINGS = {
    "pattern": f" This Pi takes * for a name: patterns came in {versions.HAS_TOOL_PATTERNS}.",
    "modifier": " This Pi takes +x and -x for names: those forms came in "
    f"{versions.HAS_TOOL_FLAG_MODIFIERS}.",
    None: "",
}


def left_out_by_flag(facts: InstallFacts, flag: str, tools: str) -> tuple[str, list[Remedy]]:
    cause = f"Pi's flag {flag} leaves out {tools}."
    entries, lead = [], ""
    if flag == "--tools":
        cause += _MISREADINGS[misread_tool_flag(facts)]
        entries, lead = _tools_flag(facts), "Name all that SoL-Pi needs:"
    elif flag == "--exclude-tools":
        entries, lead = _harmless_exclusions(facts), "Exclude only the other tools:"
    without = SetFlags(drop=((flag,),))
    if not entries:
        return cause, [Remedy(text=f"Start Pi without {flag}.", changes=(without,))]
    return cause, [by_starting_pi(lead, without.but(add=(flag, ",".join(entries))))]


def left_out_by_setting(facts: InstallFacts, place: Place, tools: str) -> tuple[str, list[Remedy]]:
    cause = f"The setting defaultTools leaves out {tools}."
    at_place = (listed.entries for listed in facts.settings.tool_lists if listed.place == place)
    entries = next(at_place, facts.settings.default_tools or ())
    omitted = [
        name
        for name in _needed(facts)
        if default_tools_omit(facts, name) and default_tools_place(facts, name) == place
    ]
    kept = [entry for entry in entries if entry.removeprefix("-") not in omitted]
    if not entries or not all(map(is_modifier, entries)):
        mended = [*kept, *omitted]
    elif versions.at_least(facts.toolchain.pi_version, versions.HAS_TOOL_MODIFIERS):
        mended = [*kept, *(f"+{name}" for name in omitted)]
    else:
        cause += " This Pi does not know the + form, and turns all its own tools off."
        mended = _as_plain_names(kept)
    change = SetKey(file=place.path, keys=("defaultTools",), value=tuple(mended))
    text = f'List {tools} in "defaultTools" at {spelled(place)}:'
    return cause, [by_members(text, [change])]


def _needed(facts: InstallFacts) -> tuple[str, ...]:
    return ("bash", *solpis_tools(facts)) if facts.is_on(FUSION) else solpis_tools(facts)


def _tools_flag(facts: InstallFacts) -> list[str]:
    needed = _needed(facts)
    given = facts.flags.tools or ()
    kept = [entry for entry in given if entry not in (f"-{name}" for name in needed)]
    if misread_tool_flag(facts):
        kept = _as_plain_names([entry for entry in kept if "*" not in entry])
    elif given and all(map(is_modifier, given)):
        return kept
    return list(dict.fromkeys([*kept, *needed]))


def _harmless_exclusions(facts: InstallFacts) -> list[str]:
    return [
        pattern
        for pattern in facts.flags.exclude_tools or ()
        if not any(fnmatchcase(name, pattern) for name in _needed(facts))
    ]


def _as_plain_names(entries: list[str]) -> list[str]:
    """What the entries would make of Pi's own tools, on a Pi that understood them."""
    added = (entry.removeprefix("+") for entry in entries if not entry.startswith("-"))
    return [name for name in dict.fromkeys([*_PIS_DEFAULTS, *added]) if f"-{name}" not in entries]
