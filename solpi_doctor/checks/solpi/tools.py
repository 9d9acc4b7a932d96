"""Whether each of SoL-Pi's tools is its own, and reaches the model whole."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile
from typing import Literal

from solpi_doctor.catalogue.finding import Finding, Location, Reason, Remedy
from solpi_doctor.catalogue.reasons import tools as reasons
from solpi_doctor.catalogue.reasons.archive import RECALL_UNAVAILABLE
from solpi_doctor.catalogue.reasons.fusion import THEN_RUN_ARGUMENT_LOST
from solpi_doctor.checks.common.command_lines import doctor_command, pi_command
from solpi_doctor.checks.common.naming import (
    culprit_of,
    located,
    name_of,
    source_of,
    spelled,
    why_earlier,
)
from solpi_doctor.checks.common.remedies import (
    at_once,
    give_up,
    own_switch,
    set_false,
    turn_off,
    update_solpi,
)
from solpi_doctor.checks.common.tool_surface import (
    MECHANISM_TOOLS,
    Surface,
    default_tools_omit,
    default_tools_place,
    flag_against,
    solpis_tools,
    surface_of,
)
from solpi_doctor.checks.solpi.tool_lists import left_out_by_flag, left_out_by_setting
from solpi_doctor.install.changes import MovePackage, SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Handler
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.solpi.config.file import FUSION, OCC, PACK

_IMPACT = {
    FUSION: "then_run cannot be used there.",
    PACK: "Large outputs are still replaced, and the model cannot get them back.",
    OCC: "No plan step can complete, so OCC never compacts.",
}


@dataclass(frozen=True)
class Obstacle:
    """What keeps a tool from the model. Tools with the same obstacle share a finding."""

    kind: Literal["foreign", "flag", "setting", "hidden", "unregistered", "stripped"]
    name: str | None = None
    event: str | None = None


@dataclass(frozen=True)
class _Explanation:
    tools: list[str]
    cause: str
    remedies: list[Remedy]
    location: Location | None
    blamed: list[str]


def obstacle_of(facts: InstallFacts, surface: Surface, name: str) -> Obstacle | None:
    tool = surface.tools.get(name)
    is_ours = name != "bash"
    if tool and tool.owner and not (is_ours and facts.is_solpi(tool.owner)):
        return Obstacle("foreign", tool.owner)
    if not surface.reaches_model(name):
        if tool and tool.hidden_by:
            return _by("hidden", tool.hidden_by)
        if flag := flag_against(facts, name):
            return Obstacle("flag", flag)
        if default_tools_omit(facts, name):
            return Obstacle("setting")
        return Obstacle("hidden" if tool else "unregistered")
    assert tool
    if is_ours and not tool.owner:
        return Obstacle("unregistered")
    is_whole = tool.sent_then_run if tool.sent else tool.has_then_run
    if name in MECHANISM_TOOLS[FUSION] and not is_whole:
        return _by("stripped", tool.stripped_by)
    return None


def _by(kind: Literal["hidden", "stripped"], handler: Handler | None) -> Obstacle:
    return Obstacle(kind, handler.path, handler.event) if handler else Obstacle(kind)


def check_tools(facts: InstallFacts) -> list[Finding]:
    surface = surface_of(facts)
    findings = []
    for key, names in MECHANISM_TOOLS.items():
        blocked: dict[Obstacle, list[str]] = {}
        for name in names if facts.is_on(key) else ():
            obstacle = obstacle_of(facts, surface, name)
            # Before SoL-Pi is installed, only what would stand in its way counts.
            if obstacle and (facts.solpi or obstacle.kind not in ("unregistered", "stripped")):
                blocked.setdefault(obstacle, []).append(name)
        # What one package does in several files or handlers is one finding.
        by_cause: dict[tuple[Reason, str | Obstacle], list[_Explanation]] = {}
        for obstacle, tools in blocked.items():
            explanation = _explanation(facts, surface, obstacle, tools)
            rival = culprit_of(facts, explanation.blamed[0]).name if explanation.blamed else None
            cause = _reason_for(key, obstacle), rival or obstacle
            by_cause.setdefault(cause, []).append(explanation)
        for (reason, _), explanations in by_cause.items():
            findings.append(_blocked(facts, surface, key, reason, explanations))
    return [*findings, *_taken(facts), *_codemode(facts, surface)]


def _reason_for(key: str, obstacle: Obstacle) -> Reason:
    if key != FUSION:
        return RECALL_UNAVAILABLE if key == PACK else reasons.OCC_TOOL_UNAVAILABLE
    special = {"foreign": reasons.FUSION_TOOL_SHADOWED, "stripped": THEN_RUN_ARGUMENT_LOST}
    return special.get(obstacle.kind, reasons.FUSION_TOOL_INACTIVE)


def _explanation(
    facts: InstallFacts, surface: Surface, obstacle: Obstacle, names: list[str]
) -> _Explanation:
    if obstacle.kind == "foreign" and obstacle.name:
        rivals = _rivals_for(facts, obstacle.name, names)
        cause, remedies = _shadowed(facts, surface, rivals, names)
        return _Explanation(names, cause, remedies, source_of(facts, obstacle.name), rivals)
    blamed = [obstacle.name] if obstacle.name and obstacle.kind != "flag" else []
    return _Explanation(names, *describe_absence(facts, obstacle, names), blamed)


def _blocked(
    facts: InstallFacts, surface: Surface, key: str, reason: Reason, parts: list[_Explanation]
) -> Finding:
    remedies = parts[0].remedies
    if len(parts) > 1:
        cheapest = {part.remedies[0].changes: part.remedies[0] for part in parts}
        remedies = [at_once(list(cheapest.values()), "To stop all that")]
    impact = _IMPACT[key]
    if reason is reasons.FUSION_TOOL_SHADOWED:
        impact = "A then_run sent there never runs, and nothing says so."
    blamed = dict.fromkeys(path for part in parts for path in part.blamed)
    return reason.finding(
        ", ".join(name for part in parts for name in part.tools),
        " ".join([*(part.cause for part in parts), impact]),
        [*remedies, set_false(facts, key)],
        culprits=[culprit_of(facts, path) for path in blamed],
        basis=surface.basis,
        location=parts[0].location,
    )


def _shadowed(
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


def _rivals_for(facts: InstallFacts, owner: str, names: list[str]) -> list[str]:
    """The owner, then each other claimant that loads before SoL-Pi."""
    earlier = takewhile(
        lambda loaded: not facts.is_solpi(loaded.path), facts.probe.extensions or ()
    )
    claimants = (loaded.path for loaded in earlier if set(loaded.tools) & set(names))
    return list(dict.fromkeys([owner, *claimants]))


def _out_of_the_way(facts: InstallFacts, rivals: list[str], names: list[str]) -> list[Remedy]:
    # A switch is thrown for all the mechanism's tools: an extension may wait for one to be free.
    tools = next(tools for tools in MECHANISM_TOOLS.values() if names[0] in tools)
    lead = "To turn that extension off altogether"
    ways = [give_up(facts, path, tools, lead) for path in rivals]
    if len(ways) == 1:
        return ways[0]
    return [at_once([cheapest for cheapest, *_ in ways], "To take them all out of the way")]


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
    remedy = Remedy(
        text=f"{lead}start Pi with this ahead of any other -e:",
        commands=(pi_command(facts, "-e", ours.path),),
        changes=(SetFlags(add=("-e", ours.path)),),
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
        commands=(),
        changes=tuple(moves),
    )


def describe_absence(
    facts: InstallFacts, obstacle: Obstacle, names: list[str]
) -> tuple[str, list[Remedy], Location | None]:
    """The cause, the fix and the place."""
    tools = " and ".join(names)
    if obstacle.kind == "flag" and obstacle.name:
        return (*left_out_by_flag(facts, obstacle.name, tools), None)
    if obstacle.kind == "setting" and (place := default_tools_place(facts, names[0])):
        return (*left_out_by_setting(facts, place, tools), located(place))
    if facts.probe.outcome == "handed-over" and obstacle.kind == "unregistered":
        reload = Remedy(text="Run /reload, so that Pi loads SoL-Pi and its config anew.")
        return f"SoL-Pi has registered no {tools} in this Pi.", [reload, update_solpi(facts)], None
    if facts.probe.outcome == "handed-over" and obstacle.kind == "hidden":
        leave = Remedy(text="Leave the mode that limits the tools, or start a new session.")
        return f"This session has switched off {tools}.", [leave], None
    if obstacle.kind == "unregistered":
        return f"SoL-Pi loaded, but registered no {tools}.", [update_solpi(facts)], None
    what = f"then_run from {tools}" if obstacle.kind == "stripped" else tools
    if not obstacle.name:
        search = Remedy(
            text="To find the extension that does it, run:",
            commands=(doctor_command(facts, "fix-plan"),),
        )
        return f"Something between Pi's tool list and the request removes {what}.", [search], None
    return (
        f"{name_of(facts, obstacle.name)} removes {what} in its {obstacle.event} handler.",
        [turn_off(facts, obstacle.name, "Leave the mode in which it does so. To turn it off")],
        source_of(facts, obstacle.name),
    )


def _taken(facts: InstallFacts) -> Iterator[Finding]:
    ours = {tool.name for tool in facts.probe.tools or () if facts.is_solpi(tool.owner)}
    for loaded in facts.probe.extensions or ():
        lost = [name for name in loaded.tools if name in ours]
        if lost and not loaded.builtin and not facts.is_solpi(loaded.path):
            keys = [key for key, names in MECHANISM_TOOLS.items() if set(names) & set(lost)]
            steps = [set_false(facts, key, "To give it back") for key in keys]
            steps += give_up(facts, loaded.path, lost)
            yield reasons.TOOL_TAKEN_BY_SOLPI.finding(
                ", ".join(lost),
                f"{name_of(facts, loaded.path)} loads after SoL-Pi, so it loses "
                f"{' and '.join(lost)}.",
                steps,
                culprits=[culprit_of(facts, loaded.path)],
                location=source_of(facts, loaded.path),
            )


def _codemode(facts: InstallFacts, surface: Surface) -> Iterator[Finding]:
    is_expected = facts.settings.mcp_starts_codemode and "--no-mcp" not in facts.flags.switches
    if any(map(facts.is_on, MECHANISM_TOOLS)) and (surface.scripts_only or is_expected):
        when = "" if surface.scripts_only else "Once an MCP server connects: "
        yield reasons.TOOL_VIA_CODEMODE.finding(
            "codemode",
            f"{when}Only codemode is sent. Its scripts can call SoL-Pi's tools.",
            basis="observed" if surface.scripts_only else "inferred",
            location=located(facts.settings.codemode_only),
        )
