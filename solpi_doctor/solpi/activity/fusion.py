"""Following each `edit` and `write` to the outcome of its `then_run`."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress

from solpi_doctor.pi.sessions.entry_fields import Fields, name_at, object_at, objects_at, string_at
from solpi_doctor.pi.sessions.tree import SessionTree
from solpi_doctor.solpi.activity.branch import SentTools
from solpi_doctor.solpi.activity.calls import FUSED_TOOLS, read_call
from solpi_doctor.solpi.activity.event import TOOL_ERROR, Event, LoggedCall, Position
from solpi_doctor.solpi.activity.event_list import EventList
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.reruns import Successes
from solpi_doctor.solpi.activity.then_run import (
    Marked,
    Ruling,
    find_marker,
    judge_output,
    judge_unmarked,
)
from solpi_doctor.solpi.archive.sources import root_of_ancestor
from solpi_doctor.solpi.receipt import Receipt
from solpi_doctor.solpi.storage import SHA256, StorePath, object_names, session_in_path
from solpi_doctor.system.files import read_limited
from solpi_doctor.system.limits import MIB, TooLargeError

# Whether the model was offered `then_run` tells the causes of these apart.
_ABOUT_THE_SCHEMA = frozenset((Outcome.LOST, Outcome.NOT_REQUESTED, Outcome.INVALID))
_FINAL = frozenset((Outcome.SUCCEEDED, Outcome.LOST, Outcome.NOT_REQUESTED))
# Past these Pi truncates, and the reducer archives Pi's temp file, which has no exit line.
_PI_OUTPUT_BYTES = 50 * 1024
_PI_OUTPUT_LINES = 2000
_LARGEST_ARCHIVE = 2 * MIB


class FusionReader:
    """On a newer Pi, SoL-Pi's first release marks a failure as succeeded. So a success is in
    doubt where its exit line cannot be seen, until the log shows that failures are marked."""

    def __init__(
        self, roots: Sequence[StorePath], tree: SessionTree, events: EventList, successes: Successes
    ) -> None:
        self._roots = roots
        self._tree = tree
        self._events = events
        self._successes = successes
        self._solpi_marks_failures = False
        self._doubted_in_this_run: list[Event] = []
        self._old_pi_marks_failures = False
        self._doubted_on_old_pi: list[Event] = []

    def see_prompt(self) -> None:
        """SoL-Pi may have been updated since the last run, so later signs say nothing of it."""
        self._doubted_in_this_run.clear()

    def see_fixed_solpi(self) -> None:
        self._solpi_marks_failures = True
        self._dispel(self._doubted_in_this_run)

    def see_result(
        self,
        at: Position,
        call: LoggedCall,
        texts: list[str],
        is_error: bool,
        receipt: Receipt | None,
        tools: SentTools | None,
    ) -> str | None:
        """Returns the command's output, if it ran."""
        # A Pi that logs no tool list is older than false successes, but the list may be lost.
        is_old_pi = tools is None and not self._tree.has_lost_entries
        marked = find_marker(call, texts, is_error) if call.has_then_run else None
        if marked is None:
            ruling = judge_unmarked(call, texts, is_error)
        elif receipt is None:
            ruling = judge_output(marked, is_error)
        else:
            ruling = self._judge_reduced(marked, is_error, receipt, is_old_pi)
        if tools and ruling.outcome in _ABOUT_THE_SCHEMA:
            ruling.detail = "offered" if tools.then_run.get(call.tool) else "not_offered"
        event = self._record(at, call, ruling, is_error)
        if is_old_pi:
            self._weigh_on_old_pi(event)
        else:
            self._weigh_on_new_pi(event, has_tool_list=tools is not None)
        return marked.output if marked else None

    def see_nested(self, at: Position, record: Fields) -> None:
        """The edits and writes of a codemode script. Pi keeps their errors, not their results."""
        for nested in objects_at(record, "calls"):
            tool, arguments = name_at(nested, "name"), object_at(nested, "arguments")
            if tool not in FUSED_TOOLS or "arguments" not in nested:
                continue
            call = read_call(at, name_at(nested, "id"), tool, arguments)
            texts, is_error = [string_at(nested, "error")], nested.get("status") == "error"
            if call.has_then_run and not is_error:
                ruling = Ruling(Outcome.UNCONFIRMED, "nested")
            elif call.has_then_run and (marked := find_marker(call, texts, is_error)):
                ruling = judge_output(marked, is_error)
            else:
                ruling = judge_unmarked(call, texts, is_error)
            self._record(at, call, ruling, is_error)

    def _record(self, at: Position, call: LoggedCall, ruling: Ruling, is_error: bool) -> Event:
        event = Event(at, "then_run", ruling.outcome, call, ruling.detail)
        if ruling.exit_code is not None:
            event.numbers["exit_code"] = ruling.exit_code
        if is_error and not call.has_then_run:
            event.error = TOOL_ERROR
        if ruling.outcome is Outcome.SUCCEEDED:
            self._successes.add(call.command, call.at.node)
        if ruling.outcome in _FINAL:
            self._events.add_final(event)
        else:
            self._events.add(event)
        return event

    def _weigh_on_old_pi(self, event: Event) -> None:
        """A Pi that marks one failure loses none, so a command printed that exit line itself."""
        if event.outcome is Outcome.FALSE_SUCCESS:
            self._doubted_on_old_pi.append(event)
        self._old_pi_marks_failures |= _is_marked_exit(event)
        if self._old_pi_marks_failures:
            self._dispel(self._doubted_on_old_pi)

    def _weigh_on_new_pi(self, event: Event, has_tool_list: bool) -> None:
        if event.outcome is Outcome.UNCONFIRMED:
            self._doubted_in_this_run.append(event)
        elif event.outcome is Outcome.FALSE_SUCCESS:
            self._solpi_marks_failures = False
        if has_tool_list and (self._solpi_marks_failures or _is_marked_exit(event)):
            self.see_fixed_solpi()

    def _dispel(self, doubted: list[Event]) -> None:
        while doubted:
            event = doubted.pop()
            event.outcome, event.detail, event.numbers = Outcome.SUCCEEDED, "", {}
            if event.call:
                self._successes.add(event.call.command, event.call.at.node)

    def _judge_reduced(
        self, marked: Marked, is_error: bool, receipt: Receipt, is_old_pi: bool
    ) -> Ruling:
        """The receipt only mirrors the marker. Pi's status line is at the end of the archive."""
        output = self._archived_output(receipt)
        ruling = judge_output(Marked(marked.marker, output or ""), is_error)
        is_whole = (
            output is not None
            and (receipt.source_bytes or 0) <= _PI_OUTPUT_BYTES
            and len(output.removesuffix("\n").split("\n")) <= _PI_OUTPUT_LINES
        )
        if ruling.outcome is not Outcome.SUCCEEDED or is_whole or is_old_pi:
            return ruling
        if any(quote.kind in ("fatal", "failure") for quote in receipt.quotes):
            return Ruling(Outcome.UNCONFIRMED, "quotes_failure")
        return Ruling(Outcome.UNCONFIRMED, "no_archive" if output is None else "truncated")

    def _archived_output(self, receipt: Receipt) -> str | None:
        sha256 = receipt.source_sha256 or ""
        if not SHA256.fullmatch(sha256):
            return None
        owner = session_in_path(receipt.source_path)
        for own in self._roots:
            root = root_of_ancestor(own, owner or own.names[-1])
            with suppress(OSError, TooLargeError), root.below(*object_names(sha256)).open() as file:
                data = read_limited(file, _LARGEST_ARCHIVE)
                if hashlib.sha256(data).hexdigest() == sha256:
                    return data.decode(errors="replace")
        return None


def _is_marked_exit(event: Event) -> bool:
    return "exit_code" in event.numbers and event.outcome is Outcome.FAILED
