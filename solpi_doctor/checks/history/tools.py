"""Tools that fail in one way, whatever their arguments."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons.history import TOOL_KEEPS_FAILING
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.history.telling import (
    HISTORY,
    blamed,
    has_changed,
    history_of,
    in_log,
    is_tool_gone,
    remedies_for_culprit,
    sentences,
    share_a_culprit,
    span,
    tool_owner,
    with_history,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.history.facts import FailingTool
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.pi.versions import BUILTIN_TOOLS
from solpi_doctor.system.phrases import listed

_CALLS_OF_A_TOLD_NAME = 5
# What the stage, or the real machine, shows of a tool that cannot work.
_OF_THE_SHELL = ("SHELL_UNAVAILABLE",)
_OF_AN_EXTENSION = ("PI_API_MISSING", "EXTENSION_LOAD_FAILED")


def _on_stage(past: Finding, staged: Finding) -> Finding | None:
    is_the_shell = past.subject == "bash" and staged.code in _OF_THE_SHELL
    if is_the_shell or (staged.code in _OF_AN_EXTENSION and share_a_culprit(past, staged)):
        return with_history(past, staged).but(severity="error", basis="observed")
    return None


@check("history", needs=(HISTORY,), joins=_on_stage)
def check_failing_tools(facts: InstallFacts) -> Iterator[Finding]:
    alike: defaultdict[tuple[str | None, str], list[FailingTool]] = defaultdict(list)
    for tool in history_of(facts).failing_tools:
        owner = _owner(facts, tool)
        if not _is_over(facts, tool, owner):
            alike[owner, tool.said.replace(tool.name, "") or tool.name].append(tool)
    return (_finding(facts, tools, owner) for (owner, _), tools in alike.items())


def _owner(facts: InstallFacts, tool: FailingTool) -> str | None:
    if tool.way == "absent":
        seen = facts.probe.tool(tool.name) if history_of(facts).is_of_this_machine else None
        return seen.hidden_by.path if seen and seen.hidden_by else None
    return tool.speaker or tool_owner(facts, tool.name, tool.owner)


def _is_over(facts: InstallFacts, tool: FailingTool, owner: str | None) -> bool:
    if tool.way == "absent" and not owner:
        # A model makes a name up now and then. One that it keeps calling, it was told to.
        is_there = facts.probe.tool(tool.name) is not None or tool.name in BUILTIN_TOOLS
        return is_there or tool.streak.count < _CALLS_OF_A_TOLD_NAME
    parts = (owner,) if owner else ("pi", "settings.json", "mcp.json")
    return is_tool_gone(facts, tool.name, tool.owner) or has_changed(
        facts, tool.streak.as_of, *parts
    )


def _finding(facts: InstallFacts, tools: Sequence[FailingTool], owner: str | None) -> Finding:
    last, names = tools[0], sorted(tool.name for tool in tools)
    count = sum(tool.streak.count for tool in tools)
    when = span(min(tool.streak.first for tool in tools), last.streak.last)
    trace = RunDoctor("trace", ("--content", "--session", last.streak.log, "--", last.call_id))
    remedies = [run_this("Read the whole error, and supply what it lacks:", trace)]
    words, more = _cause(facts, last, owner)
    return TOOL_KEEPS_FAILING.finding(
        ", ".join(names),
        sentences(
            f"The last {count:,} calls of {listed(names)} failed in the same way, {when}"
            if count > 1
            else f"{listed(names)} has not worked once, and failed {when}",
            last.said and f'The error: "{last.said.rstrip(".")}"',
            words,
        ),
        more if last.way == "absent" or (last.way == "code" and owner) else [*remedies, *more],
        location=in_log(last.streak),
        culprits=blamed(facts, owner),
    )


def _cause(facts: InstallFacts, tool: FailingTool, owner: str | None) -> tuple[str, list[Remedy]]:
    if owner:
        role = "hides the tool" if tool.way == "absent" else "owns the tool"
        is_owner = tool.way == "absent" or owner == tool_owner(facts, tool.name, tool.owner)
        words = f"{name_of(facts, owner)} {role if is_owner else 'has that in its source'}"
        return words, remedies_for_culprit(facts, owner, is_sure=tool.way == "code")
    if tool.way == "absent":
        fix = (
            "Install what provides it, or take its name out of your AGENTS.md, skills and prompts."
        )
        return "Nothing that Pi loads provides that tool", [Remedy(text=fix)]
    if tool.way == "arguments":
        return "The model's arguments never fit it", [Remedy(text="Try another with /model.")]
    if tool.name not in BUILTIN_TOOLS or not history_of(facts).is_of_this_machine:
        return "", []
    settings = facts.settings
    of_shell = {"shellPath": settings.shell_path, "shellCommandPrefix": settings.shell_prefix}
    causes = [key for key, is_set in of_shell.items() if is_set and tool.name == "bash"]
    remedies = [Remedy(text=f"Correct or delete {listed(causes)} in settings.json.")] * bool(causes)
    causes += (f"{name_of(facts, path)}'s hook" for path in facts.others_with_hook("tool_call"))
    return (
        f"It is Pi's own tool{f', and each call passes {listed(causes)}' * bool(causes)}",
        remedies,
    )
