"""Following each `then_run` to its outcome, and to the later run that makes up for it."""

import hashlib
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from solpi_doctor.pi.sessions.entry_fields import Fields, objects_at, string_at
from solpi_doctor.pi.sessions.tree import SessionTree
from solpi_doctor.solpi.activity.branch import ToolList
from solpi_doctor.solpi.activity.calls import FUSED_TOOLS, read_call
from solpi_doctor.solpi.activity.event import Call, Event, Position
from solpi_doctor.solpi.activity.then_run import (
    Marked,
    Verdict,
    find_marker,
    judge_output,
    judge_unmarked,
)
from solpi_doctor.solpi.archive.sources import root_of_ancestor
from solpi_doctor.solpi.receipt import Receipt
from solpi_doctor.solpi.storage import SHA256, Place, object_names, session_in_path
from solpi_doctor.system.files import read_limited
from solpi_doctor.system.limits import MIB, TooLargeError

# A loss that comes from the install stays one, whatever ran later.
_RESOLVABLE = frozenset(
    (
        *("failed", "timed_out", "mutation_failed", "workspace_changed", "skipped", "invalid"),
        *("unconfirmed", "no_result"),
    )
)
# Past these Pi truncates, and the reducer archives Pi's temp file, which has no exit line.
_PI_OUTPUT_BYTES = 50 * 1024
_PI_OUTPUT_LINES = 2000
_LARGEST_ARCHIVE = 2 * MIB


class FusionReader:
    def __init__(self, roots: Sequence[Place], tree: SessionTree) -> None:
        self._roots = roots
        self._tree = tree
        self._events: list[Event] = []
        self._successes: dict[int | None, list[int]] = {}
        self._on_old_pi: list[Event] = []
        self._old_pi_marks_failures = False

    def watch(self, call: Call) -> None:
        """From here on, a success of the call's command may make up for its failure."""
        if call.command:
            self._successes.setdefault(call.command, [])

    def succeeded(self, command: int | None, node: int) -> None:
        """The command, which was asked for at `node`, really exited with 0."""
        if command in self._successes:
            self._successes[command].append(node)

    def result(
        self,
        at: Position,
        call: Call,
        blocks: list[str],
        is_error: bool,
        receipt: Receipt | None,
        tools: ToolList | None,
    ) -> tuple[Event, Marked | None]:
        # A Pi that logs no tool list is older than false successes, but the list may be lost.
        is_old_pi = tools is None and not self._tree.has_lost_entries
        marked = find_marker(call, blocks, is_error) if call.has_then_run else None
        if not call.has_then_run:
            verdict = Verdict("not_requested")
        elif marked is None:
            verdict = judge_unmarked(call, blocks, is_error)
        elif receipt is None:
            verdict = judge_output(marked, is_error)
        else:
            verdict = self._judge_reduced(marked, is_error, receipt, is_old_pi)
        if tools and verdict.outcome in ("lost", "not_requested", "invalid"):
            offered = tools.then_run.get(call.tool)
            verdict = verdict._replace(detail="offered" if offered else "not_offered")
        event = self.event(at, call, verdict)
        if is_old_pi:
            self._on_old_pi.append(event)
            self._old_pi_marks_failures |= verdict.outcome == "failed" and bool(verdict.exit_code)
        return event, marked

    def nested(self, at: Position, record: Fields) -> list[Event]:
        """The edits and writes of a codemode script. Pi keeps their errors, not their results."""
        events = []
        for nested in objects_at(record, "calls"):
            call = read_call(nested, at)
            if call.tool not in FUSED_TOOLS or "arguments" not in nested:
                continue
            self.watch(call)
            error = [string_at(nested, "error")]
            if not call.has_then_run:
                verdict = Verdict("not_requested")
            elif nested.get("status") != "error":
                verdict = Verdict("unconfirmed", "nested")
            elif marked := find_marker(call, error, True):
                verdict = judge_output(marked, True)
            else:
                verdict = judge_unmarked(call, error, True)
            events.append(self.event(at, call, verdict))
        return events

    def event(self, at: Position, call: Call, verdict: Verdict) -> Event:
        numbers = {} if verdict.exit_code is None else {"exit_code": verdict.exit_code}
        event = Event(at, "then_run", verdict.outcome, call, None, verdict.detail, numbers)
        self._events.append(event)
        return event

    def finish(self) -> None:
        for event in self._on_old_pi:
            # This Pi cannot lose a failure, so the command printed the exit line itself.
            if event.outcome == "false_success" and self._old_pi_marks_failures:
                event.outcome, event.numbers = "succeeded", {}
        for event in self._events:
            if event.outcome == "succeeded" and event.call:
                self.succeeded(event.call.command, event.call.at.node)
        self._mark_resolved(self._tree)

    def _mark_resolved(self, tree: SessionTree) -> None:
        """A failure on the branch that Pi would resume needs its success on that branch too."""
        places: dict[tuple[int, bool], list[int]] = {}
        for event in self._events:
            if event.outcome not in _RESOLVABLE or not event.call or not event.call.command:
                continue
            key = command, is_active = event.call.command, tree.is_active(event.at.node)
            if key not in places:
                nodes = self._successes[command]
                eligible = filter(tree.is_active, nodes) if is_active else nodes
                places[key] = sorted(tree.span(node).start for node in eligible)
            below = tree.span(event.at.node)[1:]
            first = bisect_left(places[key], below.start)
            event.is_resolved = first < len(places[key]) and places[key][first] in below

    def _judge_reduced(
        self, marked: Marked, is_error: bool, receipt: Receipt, is_old_pi: bool
    ) -> Verdict:
        """The receipt only mirrors the marker. Pi's status line is at the end of the archive."""
        output = self._archived_output(receipt)
        verdict = judge_output(marked._replace(output=output or ""), is_error)
        is_whole = (
            output is not None
            and (receipt.source_bytes or 0) <= _PI_OUTPUT_BYTES
            and len(output.removesuffix("\n").split("\n")) <= _PI_OUTPUT_LINES
        )
        if verdict.outcome != "succeeded" or is_whole or is_old_pi:
            return verdict
        if any(quote.kind in ("fatal", "failure") for quote in receipt.quotes):
            return Verdict("unconfirmed", "quotes_failure")
        return Verdict("unconfirmed", "no_archive" if output is None else "truncated")

    def _archived_output(self, receipt: Receipt) -> str | None:
        sha256 = receipt.source_sha256 or ""
        owner = session_in_path(receipt.source_path)
        for own in self._roots if SHA256.fullmatch(sha256) else ():
            root = root_of_ancestor(own, owner or own.names[-1])
            with suppress(OSError, TooLargeError), root.below(*object_names(sha256)).open() as file:
                data = read_limited(file, _LARGEST_ARCHIVE)
                if hashlib.sha256(data).hexdigest() == sha256:
                    return data.decode(errors="replace")
        return None
