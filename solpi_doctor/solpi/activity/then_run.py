"""Classing an `edit` or `write` from its arguments and its result together."""

import re
from typing import NamedTuple

from solpi_doctor.solpi.activity.event import Call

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


class Marked(NamedTuple):
    """The first marker of a result, and the command's output after it."""

    marker: str
    output: str


class Verdict(NamedTuple):
    outcome: str
    detail: str = ""
    exit_code: int | None = None


def find_marker(call: Call, blocks: list[str], is_error: bool) -> Marked | None:
    """The marker, only where SoL-Pi puts one: another `edit` may echo the file's own lines."""
    first, *later = blocks or [""]
    if call.deceptive_path:
        first = first.replace(call.deceptive_path, "", 1)
    if is_error and (_is_invalid(first) or _mutation_failed(blocks)):
        return None
    in_first = _OPENING_A_LINE.search(first) if is_error else _AFTER_MUTATION.match(first)
    match = in_first or next(filter(None, map(_OPENING_A_BLOCK.match, later)), None)
    return Marked(match[1], match.string[match.end() :]) if match else None


def judge_unmarked(call: Call, blocks: list[str], is_error: bool) -> Verdict:
    first = blocks[0] if blocks else ""
    if not is_error:
        return Verdict("lost" if call.command else "not_requested")
    if _is_invalid(first):
        return Verdict("invalid")
    if _mutation_failed(blocks):
        return Verdict("mutation_failed", "fused")
    if first.startswith("[then_run:skipped]"):
        return Verdict("workspace_changed" if first.startswith(_CHANGED) else "skipped")
    return Verdict("mutation_failed")


def judge_output(marked: Marked, is_error: bool) -> Verdict:
    status = _STATUS.search(marked.output, max(0, len(marked.output) - _STATUS_LENGTH))
    exit_code = int(status["code"]) if status and status["code"] else None
    if marked.marker == "succeeded" and not is_error:
        return Verdict("succeeded" if exit_code is None else "false_success", "", exit_code)
    if status and status["timeout"]:
        return Verdict("timed_out")
    return Verdict("failed", "aborted" if status and status["aborted"] else "", exit_code)


def proves_fusion(outcome: str, detail: str) -> bool:
    """Whether only SoL-Pi's own tool can have led to this."""
    if outcome == "mutation_failed":
        return detail == "fused"
    marked = ("succeeded", "failed", "timed_out", "false_success", "workspace_changed", "skipped")
    return outcome in marked or (outcome == "unconfirmed" and detail != "nested")


def _is_invalid(text: str) -> bool:
    return text.startswith("Validation failed for tool ")


def _mutation_failed(blocks: list[str]) -> bool:
    return any(block.endswith(_MUTATION_FAILED) for block in blocks[:2])
