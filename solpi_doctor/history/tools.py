"""The tools whose latest calls all fail in one way, whatever their arguments."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal

from solpi_doctor.history.error_texts import CODE_ERROR
from solpi_doctor.history.facts import FailingTool
from solpi_doctor.history.owners import Owners, shown
from solpi_doctor.history.steps import Step, streak_of
from solpi_doctor.pi.versions import BUILTIN_TOOLS

Way = Literal["code", "text", "command", "arguments", "absent"]

_CALLS_NEEDED: dict[Way, int] = {"code": 2, "text": 3, "command": 3, "arguments": 5, "absent": 3}
_MOST_TOOLS = 10
_SHORTEST_ARGUMENT = 3
_EXIT = re.compile(r"\s*Command (?:exited with code \d+|timed out.*|terminated.*)\s*$")
# Somebody chose this: the user, or a gate that does its job.
_CHOSEN = re.compile(
    r"(?i)\b(?:abort|cancel|interrupt|declin|skipped|block(?:ed|s)\b|not allowed|plan mode)"
    r"|(?:denied|rejected|refused) by|user (?:denied|rejected)|\bpolicy\b|read-only mode"
    r"|then_run:|sol_pi_evidence|Unknown observation id"
)
_BROKEN = re.compile(
    rf"{CODE_ERROR.pattern}|\bspawn\w* \S+ E[A-Z]+|NODE_MODULE_VERSION|ERR_[A-Z_]+|bindings file"
)
# Of a command's output, only a shell's or a sandbox's own complaint is quoted.
_OF_THE_SHELL = re.compile(
    r"(?i)not found|not recognized|No such file|not permitted|Permission denied|syntax error"
    r"|cannot execute|execvp|\bbwrap:|sandbox"
)
_NOT_SET_UP = re.compile(
    r"(?i)\b(?:not|no|isn't)\b[^.]{0,40}\b(?:configured|installed|initiali[sz]ed|on (?:the )?PATH)"
    r"|\b(?:missing|no|invalid|requires an?)\b[^.]{0,30}\b(?:api.?key|credentials?)\b"
    r"|_(?:KEY|TOKEN)\b[^.]{0,30}\b(?:not set|required|missing)"
)
_PROGRAM = re.compile(r"(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*([^\s;&|()]+)")


def failing_tools(steps: Sequence[Step], owners: Owners) -> Iterator[FailingTool]:
    streaks: defaultdict[str, list[Step]] = defaultdict(list)
    has_worked = set()
    for step in steps:
        if step.kind == "result" and step.failed:
            streaks[step.name].append(step)
        elif step.kind == "result":
            streaks.pop(step.name, None)
            has_worked.add(step.name)
    latest_first = sorted(streaks.items(), key=lambda item: item[1][-1].at, reverse=True)
    for name, failures in latest_first[:_MOST_TOOLS]:
        way, alike = _latest_alike(failures)
        is_slip = way == "arguments" and name in has_worked
        if not way or is_slip:
            continue
        is_pattern = len(alike) >= _CALLS_NEEDED[way] and _is_regardless(way, alike)
        if is_pattern or (name not in has_worked and _cannot_work(way, alike[-1], owners)):
            yield _described(way, alike, owners)


def _cannot_work(way: Way, failure: Step, owners: Owners) -> bool:
    """One failure is enough where an extension's tool, which never worked, is broken or unset."""
    if not owners.of_tool(failure.name):
        return False
    first_line = failure.text.strip().partition("\n")[0]
    if way == "code":
        # A tool that runs the user's programs passes their errors on, after other output.
        return _BROKEN.search(first_line) is not None
    return way == "text" and _NOT_SET_UP.search(first_line) is not None


def _latest_alike(failures: Sequence[Step]) -> tuple[Way | None, list[Step]]:
    first: tuple[Way, str] | None = None
    alike: list[Step] = []
    for step in reversed(failures):
        if signature := _signature(step):
            if signature != (first := first or signature):
                break
            alike.append(step)
    return first[0] if first else None, alike[::-1]


def _signature(step: Step) -> tuple[Way, str] | None:
    """None for a failure that says nothing of the tool."""
    text = step.text
    if re.fullmatch(r"Tool \S+ not found", text):
        return "absent", text
    if text.startswith("Validation failed for tool"):
        return "arguments", text.partition("Received arguments")[0]
    if _EXIT.search(text):
        return "command", _without_numbers(_without_arguments(step))
    if _BROKEN.search(text) and "then_run:" not in text:
        return "code", _without_numbers(_line_with(_BROKEN, _without_arguments(step)))
    return None if _CHOSEN.search(text) else ("text", _without_numbers(_without_arguments(step)))


def _without_arguments(step: Step) -> str:
    text = step.text
    for argument in step.arguments:
        text = text.replace(argument, "") if len(argument) >= _SHORTEST_ARGUMENT else text
    return text


def _without_numbers(text: str) -> str:
    return re.sub(r"\b[\da-f-]{8,}\b|\d+", "0", text)


def _line_with(pattern: re.Pattern[str], text: str) -> str:
    return next(filter(pattern.search, text.splitlines()), "")


def _is_regardless(way: Way, failures: Sequence[Step]) -> bool:
    """Whether the arguments cannot be what is wrong."""
    if way == "command":
        programs = [set(_PROGRAM.findall(" ".join(step.arguments[:1]))) for step in failures]
        in_common = set.intersection(*programs) - {"cd"}
        is_varied = len(set(map(frozenset, programs))) >= _CALLS_NEEDED[way] and not in_common
        return is_varied and _EXIT.sub("", failures[-1].text) not in ("", "(no output)")
    if way != "text":
        return True
    if all(_without_arguments(step) != step.text for step in failures):
        return False
    if failures[-1].name in BUILTIN_TOOLS:
        return len({step.arguments[:1] for step in failures}) > 1 and not _is_offset(failures)
    return len({step.call_digest for step in failures}) > 1 or not failures[-1].arguments


def _is_offset(failures: Sequence[Step]) -> bool:
    return failures[-1].text.startswith(("Offset ", "EISDIR"))


def _described(way: Way, failures: Sequence[Step], owners: Owners) -> FailingTool:
    last = failures[-1]
    text = _without_arguments(last)
    said = {
        "code": _line_with(_BROKEN, text),
        "command": _line_with(_OF_THE_SHELL, text),
        "arguments": " ".join(text.partition("Received arguments")[0].splitlines()[1:2]),
    }.get(way, text.strip().partition("\n")[0])
    owner = owners.of_tool(last.name)
    missing = re.search(r"([\w.-]+): (?:command )?not found", said) if way == "command" else None
    speaker = owners.of_words(said) if way == "text" else None
    if missing:
        speaker = owners.of_code(missing[1], beside="tool_call")
    return FailingTool(
        streak=streak_of(failures),
        name=shown(last.name),
        way=way,
        said=owners.quote(
            said, speaker or owner, [last.name, *([missing[1]] if missing and speaker else [])]
        ),
        call_id=shown(last.target),
        owner=owner,
        speaker=speaker,
    )
