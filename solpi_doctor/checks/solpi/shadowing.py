"""Extensions that take a tool ahead of SoL-Pi, and the ways to give it back."""

from itertools import takewhile

from solpi_doctor.catalogue.finding import Remedy
from solpi_doctor.checks.common.from_changes import by_starting_pi
from solpi_doctor.checks.common.naming import name_of, spelled, why_earlier
from solpi_doctor.checks.common.remedies import for_them_all, give_up, own_switch
from solpi_doctor.checks.common.tool_surface import MECHANISM_TOOLS, Surface, solpis_tools
from solpi_doctor.install.changes import MovePackage, SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.solpi.config.file import FUSION


def rivals_for(facts: InstallFacts, owner: str, names: list[str]) -> list[str]:
    """The owner, then each other claimant that loads before SoL-Pi."""
    earlier = takewhile(
        lambda loaded: not facts.is_solpi(loaded.path), facts.probe.extensions or ()
    )
    claimants = (loaded.path for loaded in earlier if set(loaded.tools) & set(names))
    return list(dict.fromkeys([owner, *claimants]))


def describe_shadowing(
    facts: InstallFacts, surface: Surface, rivals: list[str], names: list[str]
) -> tuple[str, list[Remedy]]:
    tools, owner = " and ".join(names), rivals[0]
    if not facts.solpi:
        cause = f"{name_of(facts, owner)} owns {tools}, and would load before a new package."
        return cause, _out_of_the_way(facts, rivals, names)
    theirs, ours = facts.inventory.find(owner), facts.solpi.extension
    verb = "owns" if surface.basis == "observed" else "possibly owns"
    cause = f"{name_of(facts, owner)} {verb} {tools}: {why_earlier(theirs, ours)}."
    if others := ", ".join(name_of(facts, path) for path in rivals[1:]):
        cause += f" Next in line: {others}."
    remedies = _out_of_the_way(facts, rivals, names)
    if theirs and _gains_by_order(facts, surface, theirs, names):
        remedies.append(_load_first(facts, surface, ours, theirs, tools))
    return cause, remedies


def _out_of_the_way(facts: InstallFacts, rivals: list[str], names: list[str]) -> list[Remedy]:
    # A switch is thrown for all the mechanism's tools: an extension may wait for one to be free.
    tools = next(tools for tools in MECHANISM_TOOLS.values() if names[0] in tools)
    lead = "To turn that extension off altogether"
    ways = [give_up(facts, path, tools, lead) for path in rivals]
    return for_them_all(ways, "To take them all out of the way")


def _gains_by_order(
    facts: InstallFacts, surface: Surface, rival: Extension, names: list[str]
) -> bool:
    """Loading SoL-Pi first leaves the rival a dead claim, so it has to save something."""
    bash = surface.tools.get("bash")
    # Its bash would still stand in fusion's way.
    if bash and bash.owner == rival.path and facts.is_on(FUSION):
        return False
    if own_switch(facts, rival.path, names):
        return False
    has_siblings = rival.package and any(
        other.package == rival.package and other != rival for other in facts.inventory.loading
    )
    owned = {tool.name for tool in surface.tools.values() if tool.owner == rival.path}
    return not (has_siblings and owned <= set(names))


def _load_first(
    facts: InstallFacts, surface: Surface, ours: Extension, theirs: Extension, tools: str
) -> Remedy:
    loading = facts.inventory.loading
    wanted = set(solpis_tools(facts))
    owners = {tool.owner for tool in surface.tools.values() if tool.name in wanted}
    overtaken = loading[loading.index(theirs) : loading.index(ours)] if theirs in loading else []
    others = [other.path for other in overtaken[1:] if other.path in owners]
    lead = f"To let SoL-Pi win, which costs that extension its {tools}, "
    text = f"{lead}start Pi with this ahead of any other -e:"
    remedy = by_starting_pi(text, SetFlags(add=("-e", ours.path))).but(
        cost="reorder",
        loses=f"{name_of(facts, theirs.path)} no longer provides {tools}",
        takes_from=(theirs.path, *others),
    )
    is_same_list = (theirs.origin, theirs.scope) == (ours.origin, ours.scope)
    if not (is_same_list and theirs.listed_at and ours.listed_at):
        return remedy
    moves = []
    if ours.package and theirs.package:
        file = ours.listed_at.path
        moves.append(MovePackage(file=file, package=ours.package, before=theirs.package))
    return remedy.but(
        text=f"{lead}move SoL-Pi's entry ({spelled(ours.listed_at)}) ahead of its entry.",
        actions=(),
        changes=tuple(moves),
    )
