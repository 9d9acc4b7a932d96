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
# A gate that does its job lets some call through, and some command prints something.
_CALLS_FOR_A_WEAK_SIGN = 6
# For an extension's tool that has never worked.
_CALLS_IF_UNPROVED = 2
_MOST_TOOLS = 10
_SHORTEST_ARGUMENT = 3
_EXIT = re.compile(r"\s*Command (?:exited with code \d+|timed out.*|terminated.*)\s*$")
# The user chose this, or SoL-Pi's own checks tell of it.
_CHOSEN = re.compile(
    r"(?i)\b(?:abort|cancel|interrupt|declin|skipped|plan mode|read-only mode)"
    r"|by (?:the )?user|user (?:denied|rejected)|then_run:|sol_pi_evidence|Unknown observation id"
)
_GATE = re.compile(r"(?i)\bblock(?:ed|s)\b|not allowed|(?:denied|rejected|refused) by|\bpolicy\b")
_NOT_THERE = re.compile(
    r"(?i)\b404\b|not found|no such|not exist|no match|no result|invalid|unknown"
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
_SHELL_SPEAKS = re.compile(r"\S*\b(?:bash|bwrap|sandbox-exec)(?:\.exe)?: ")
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
        if not way:
            continue
        worked = name in has_worked
        is_unproved = way == "text" and not worked and owners.of_tool(name)
        is_enough = len(alike) >= (_CALLS_IF_UNPROVED if is_unproved else _CALLS_NEEDED[way])
        is_pattern = is_enough and _is_regardless(way, alike, has_worked=worked)
        if is_pattern or (not worked and _cannot_work(way, alike[-1], owners)):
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


def _is_regardless(way: Way, failures: Sequence[Step], *, has_worked: bool) -> bool:
    """Whether the arguments cannot be what is wrong."""
    last = failures[-1]
    different = len({step.call_digest for step in failures})
    is_total = not has_worked and different >= _CALLS_FOR_A_WEAK_SIGN
    if way == "command":
        return _fails_any_command(failures, has_worked=has_worked, is_total=is_total)
    if way != "text":
        return way != "arguments" or not has_worked
    if _GATE.search(last.text):
        return is_total
    quotes_arguments = all(_without_arguments(step) != step.text for step in failures)
    if last.name in BUILTIN_TOOLS:
        is_of_the_file = quotes_arguments or last.text.startswith(("Offset ", "EISDIR"))
        return not is_of_the_file and len({step.arguments[:1] for step in failures}) > 1
    if quotes_arguments:
        return not has_worked and different > 2 and not _NOT_THERE.search(last.text)
    return different > 1 or not has_worked


def _fails_any_command(failures: Sequence[Step], *, has_worked: bool, is_total: bool) -> bool:
    """A test that fails alike has one program in all its commands."""
    output = _EXIT.sub("", failures[-1].text)
    programs = [set(_PROGRAM.findall(" ".join(step.arguments[:1]))) for step in failures]
    in_common = set.intersection(*programs) - {"cd"}
    if in_common:
        is_the_shells = _SHELL_SPEAKS.match(output) and not any(map(output.count, in_common))
        return bool(is_the_shells) and not has_worked
    is_varied = len(set(map(frozenset, programs))) >= _CALLS_NEEDED["command"]
    return is_varied and (is_total or output not in ("", "(no output)"))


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
