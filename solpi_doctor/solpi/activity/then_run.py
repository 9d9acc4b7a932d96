"""Classing an `edit` or `write` from its arguments and its result together."""

import re

from msgspec import Struct

from solpi_doctor.solpi.activity.event import LoggedCall
from solpi_doctor.solpi.activity.outcome import COMMAND_RAN, Outcome

_MUTATION_FAILED = (
    "[then_run:skipped] The file mutation did not complete successfully; the command was not run."
)
_CHANGED = "[then_run:skipped] target content changed"
_MARKER = r"\[then_run:(succeeded|failed)\](?:\n+|\Z)"
_OPENING_A_BLOCK = re.compile(_MARKER)
_AFTER_MUTATION = re.compile(rf"Successfully [^\n]*\n+{_MARKER}")
_OPENING_A_LINE = re.compile(rf"^{_MARKER}", re.MULTILINE)
# Pi's status follows a blank line and has no LF after it, unlike a line that a command prints.
_STATUS = re.compile(
    r"(?:\A|\n\n)Command (?:exited with code (?P<code>-?[1-9][0-9]{0,9})\Z"
    r"|(?P<timeout>timed out after )[^\n]*\Z|(?P<aborted>aborted)\Z)"
)
_STATUS_LENGTH = 600


class Marked(Struct):
    """The first marker of a result, and the command's output after it."""

    marker: str
    output: str


class Ruling(Struct):
    outcome: Outcome
    detail: str = ""
    exit_code: int | None = None


def find_marker(call: LoggedCall, blocks: list[str], is_error: bool) -> Marked | None:
    """The marker, only where SoL-Pi puts one: another `edit` may echo the file's own lines."""
    first = blocks[0] if blocks else ""
    if call.deceptive_path:
        first = first.replace(call.deceptive_path, "", 1)
    if is_error and (_is_invalid(first) or _mutation_failed(blocks)):
        return None
    match = _OPENING_A_LINE.search(first) if is_error else _AFTER_MUTATION.match(first)
    for block in blocks[1:]:
        match = match or _OPENING_A_BLOCK.match(block)
    return Marked(match[1], match.string[match.end() :]) if match else None


def judge_unmarked(call: LoggedCall, blocks: list[str], is_error: bool) -> Ruling:
    if not call.has_then_run:
        return Ruling(Outcome.NOT_REQUESTED)
    first = blocks[0] if blocks else ""
    if not is_error:
        return Ruling(Outcome.LOST if call.command else Outcome.NOT_REQUESTED)
    if _is_invalid(first):
        return Ruling(Outcome.INVALID)
    if _mutation_failed(blocks):
        return Ruling(Outcome.MUTATION_FAILED, "fused")
    if first.startswith("[then_run:skipped]"):
        return Ruling(Outcome.WORKSPACE_CHANGED if first.startswith(_CHANGED) else Outcome.SKIPPED)
    return Ruling(Outcome.MUTATION_FAILED)


def judge_output(marked: Marked, is_error: bool) -> Ruling:
    status = _STATUS.search(marked.output, max(0, len(marked.output) - _STATUS_LENGTH))
    exit_code = int(status["code"]) if status and status["code"] else None
    if marked.marker == "succeeded" and not is_error:
        outcome = Outcome.SUCCEEDED if exit_code is None else Outcome.FALSE_SUCCESS
        return Ruling(outcome, exit_code=exit_code)
    if status and status["timeout"]:
        return Ruling(Outcome.TIMED_OUT)
    return Ruling(Outcome.FAILED, "aborted" if status and status["aborted"] else "", exit_code)


def proves_fusion(outcome: Outcome, detail: str) -> bool:
    """Whether only SoL-Pi's own tool can have led to this."""
    if outcome is Outcome.MUTATION_FAILED:
        return detail == "fused"
    if outcome is Outcome.UNCONFIRMED:
        return detail != "nested"
    return outcome in (*COMMAND_RAN, Outcome.WORKSPACE_CHANGED, Outcome.SKIPPED)


def _is_invalid(text: str) -> bool:
    return text.startswith("Validation failed for tool ")


def _mutation_failed(blocks: list[str]) -> bool:
    return any(block.endswith(_MUTATION_FAILED) for block in blocks[:2])
