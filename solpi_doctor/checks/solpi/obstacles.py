"""What keeps one tool from the model, and how to say so."""

from dataclasses import dataclass
from typing import Literal

from solpi_doctor.catalogue.finding import Location, Remedy
from solpi_doctor.checks.common.naming import located, name_of, source_of
from solpi_doctor.checks.common.remedies import find_culprit, turn_off, update_solpi
from solpi_doctor.checks.common.tool_surface import (
    MECHANISM_TOOLS,
    Surface,
    default_tools_omit,
    default_tools_place,
    flag_against,
)
from solpi_doctor.checks.solpi.tool_lists import left_out_by_flag, left_out_by_setting
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Handler
from solpi_doctor.solpi.config.file import FUSION


@dataclass(frozen=True)
class Obstacle:
    """What keeps a tool from the model. Tools with the same obstacle share a finding."""

    kind: Literal["foreign", "flag", "setting", "hidden", "unregistered", "stripped"]
    name: str | None = None
    event: str | None = None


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
        search = find_culprit("To find the extension that does it, run:")
        return f"Something between Pi's tool list and the request removes {what}.", [search], None
    return (
        f"{name_of(facts, obstacle.name)} removes {what} in its {obstacle.event} handler.",
        [turn_off(facts, obstacle.name, "Leave the mode in which it does so. To turn it off")],
        source_of(facts, obstacle.name),
    )
