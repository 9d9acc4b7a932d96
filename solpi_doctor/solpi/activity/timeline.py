"""Folding a session log, as it streams, into events."""

import sys
from array import array
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from solpi_doctor.pi.sessions.entries import LogEntries, LogEntry, LoggedMessage
from solpi_doctor.pi.sessions.entry_fields import Fields, as_count, objects_at, string_at
from solpi_doctor.pi.sessions.log import LogDamage
from solpi_doctor.pi.sessions.request_errors import error_kind, is_abort
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.pi.sessions.tree import ROOT, SessionTree
from solpi_doctor.solpi.activity import compaction, reducer
from solpi_doctor.solpi.activity.branch import LoggedTurn, SentTools, tools_after
from solpi_doctor.solpi.activity.calls import FUSED_TOOLS, command_key, read_call
from solpi_doctor.solpi.activity.compaction import Boundary
from solpi_doctor.solpi.activity.event import Event, LoggedCall, Position
from solpi_doctor.solpi.activity.event_list import EventList, Folding
from solpi_doctor.solpi.activity.fusion import FusionReader
from solpi_doctor.solpi.activity.outcome import EventType, Outcome
from solpi_doctor.solpi.activity.packing import PAGE_NUMBERS, PackingReader
from solpi_doctor.solpi.activity.reruns import Successes
from solpi_doctor.solpi.archive.sources import roots_of
from solpi_doctor.solpi.ledger import Ledger
from solpi_doctor.solpi.observation import SURELY_SMALL_CHARS
from solpi_doctor.solpi.receipt import JOURNAL_TYPE
from solpi_doctor.solpi.savings.meter import Meter
from solpi_doctor.solpi.storage import StorePath
from solpi_doctor.system.collector import collection_paused

# OCC's state has had this key since SoL-Pi 0.1.1, which marks every failed `then_run`.
_SIGN_OF_FIXED_SOLPI = "lastCompactionRequestCount"


@dataclass(frozen=True)
class Timeline:
    session: SessionFile
    events: list[Event]
    tree: SessionTree
    damage: LogDamage
    ledger_damage: LogDamage | None
    has_archive: bool | None
    has_occ_state: bool
    first_entry_time: str | None
    # On the branch that Pi would resume.
    tools: SentTools | None


def read_timeline(
    session: SessionFile,
    agent_dir: str | None = None,
    folding: Folding | None = None,
    meter: Meter | None = None,
) -> Timeline:
    return TimelineReader(session, agent_dir, folding, meter=meter).read()


class TimelineReader:
    """With `is_growing`, each `read` goes on from the last whole line of the one before.

    The ledger's rows from before the time `sends_since` are left out. A `meter` is shown every
    entry that bears on the cost.
    """

    def __init__(
        self,
        session: SessionFile,
        agent_dir: str | None,
        folding: Folding | None,
        *,
        is_growing: bool = False,
        sends_since: str = "",
        meter: Meter | None = None,
    ) -> None:
        self._meter = meter
        self._session = session
        self._agent_dir = agent_dir
        self._open_ledger = partial(Ledger, is_growing=is_growing, since=sends_since)
        self._roots: list[StorePath] = []
        self._ledgers: dict[StorePath, Ledger] = {}
        self._entries = LogEntries(session.path, is_growing=is_growing)
        self._tree = SessionTree()
        # By node: the reply that began its turn, and the tools on offer.
        self._replies = array("i", [ROOT])
        self._tools: list[SentTools | None] = [None]
        # By reply. A turn is dropped once it is settled and the next has begun.
        self._turns: defaultdict[int, LoggedTurn] = defaultdict(LoggedTurn)
        self._events = EventList(folding)
        self._successes = Successes()
        self._fusion = FusionReader(self._roots, self._tree, self._events, self._successes)
        self._packing = PackingReader(session, self._events)
        self._has_occ_state = False
        self._first_entry_time: str | None = None

    @collection_paused()
    def read(self) -> Timeline:
        # A second root can appear while the session runs.
        self._roots[:] = roots_of(self._session, self._agent_dir)
        for line, entry in self._entries:
            if entry.type != "session":
                self._add(line, entry)
        events = [*self._events.events, *self._unanswered()]
        self._successes.resolve(events, self._tree)
        self._packing.conclude(self._ledgers_of_roots(), self._tools[-1])
        for event in events:
            if event.outcome is Outcome.NOT_RESUMED and not self._tree.is_active(event.at.node):
                event.is_resolved = True
        return Timeline(
            session=self._session,
            events=sorted(events, key=lambda event: event.at.line),
            tree=self._tree,
            damage=self._entries.damage(),
            ledger_damage=self._packing.ledger_damage,
            has_archive=self._packing.has_archive,
            has_occ_state=self._has_occ_state,
            first_entry_time=self._first_entry_time,
            tools=self._tools[-1],
        )

    def _ledgers_of_roots(self) -> list[Ledger]:
        for root in self._roots:
            if root not in self._ledgers:
                self._ledgers[root] = self._open_ledger(root)
        return [self._ledgers[root] for root in self._roots]

    def _add(self, line: int, entry: LogEntry) -> None:
        node = self._tree.add(entry.id, entry.parent_id)
        parent = self._tree.parents[node]
        at = Position(line, node, entry.id, entry.timestamp)
        if self._first_entry_time is None:
            self._first_entry_time = at.time
        if self._meter and self._meter.requests:
            self._meter.enter(at, parent)
        reply, tools = self._replies[parent], self._tools[parent]
        turn = self._turns[reply]
        message = entry.message
        if message is None or entry.type != "message":
            self._other(entry, at, turn)
        elif message.role == "assistant":
            self._turns[node] = self._reply(message, at, turn)
            if turn.is_settled():
                del self._turns[reply]
            reply = node
        elif message.role == "toolResult":
            self._result(message, at, turn, tools)
        elif message.role == "user":
            self._prompt(at, turn)
            if self._meter and self._meter.requests:
                self._meter.requests.see_prompt(message)
        elif message.role == "system":
            tools = tools_after(tools, message, at.time)
        elif message.role == "bashExecution" and message.exit_code == 0 and not message.cancelled:
            self._successes.add(command_key(message.command), node)
        self._replies.append(reply)
        self._tools.append(tools)

    def _prompt(self, at: Position, turn: LoggedTurn) -> None:
        turn.went_on = True
        if turn.boundary:
            turn.boundary.see_prompt()
        self._fusion.see_prompt()
        self._events.add_final(Event(at, "prompt", Outcome.SENT))

    def _reply(self, message: LoggedMessage, at: Position, before: LoggedTurn) -> LoggedTurn:
        before.went_on = True
        turn = LoggedTurn(self._count(at, message.usage.total_tokens) if message.usage else 0)
        model = sys.intern(f"{message.provider}/{message.model}".strip("/"))
        request = Event(at, "request", Outcome.ANSWERED, None, model)
        if turn.context_tokens:
            request.numbers["tokens"] = turn.context_tokens
        if before.boundary and before.boundary.see_reply(message, at):
            request.outcome, turn.boundary = Outcome.STOPPED_BY_OCC, before.boundary
        elif message.stop_reason not in ("aborted", "error"):
            # Pi runs none of the calls in a reply that broke off.
            for block in message.blocks():
                if block.type == "toolCall":
                    turn.ask(read_call(at, block.id, block.name, block.arguments))
        elif is_abort(message):
            request.outcome = Outcome.ABORTED
        else:
            request.outcome, request.error = Outcome.ERROR, error_kind(message)
        self._events.add_final(request)
        if message.usage and message.usage.not_a_number:
            self._entries.check_number(at.line, message.usage.not_a_number)
        if self._meter and request.outcome is not Outcome.STOPPED_BY_OCC:
            self._meter.see_reply(at, model, message)
        return turn

    def _result(
        self, result: LoggedMessage, at: Position, turn: LoggedTurn, tools: SentTools | None
    ) -> None:
        known = turn.answer(result.call_id)
        call = known or LoggedCall(at, result.call_id, result.tool_name)
        texts = result.texts()
        text = "\n".join(texts)
        output = text if call.tool == "bash" else None
        if result.nested_calls:
            self._fusion.see_nested(at, result.nested_calls)
        if known and call.tool in FUSED_TOOLS:
            receipt = reducer.receipt_in(result, turn)
            output = self._fusion.see_result(at, call, texts, result.is_error, receipt, tools)
        elif call.tool == "obs_recall":
            self._check_numbers(at, result.details or {}, PAGE_NUMBERS)
            self._packing.see_recall(at, call, result, text)
        elif call.tool == "update_plan" and result.details and "boundary" in result.details:
            self._plan(at, call, result.details, turn)
        elif result.is_error:
            self._events.add_final(Event(at, "call", Outcome.ERROR, call))
        elif call.changes_files:
            self._events.add_final(Event(at, "call", Outcome.CHANGED_FILES, call))
        else:
            self._events.add_final(Event(at, "call", Outcome.OK, call))
            self._successes.add(call.command, call.at.node)
        skip = pack = None
        if output is not None and (skip := reducer.replay_gates(at, call, output, result, turn)):
            self._events.add_final(skip)
        if len(text) > SURELY_SMALL_CHARS:
            pack = self._packing.see_long_result(at, call, result)
        if self._meter and result.usage:
            self._meter.see_tool_usage(at, result.usage)
        if self._meter and (requests := self._meter.requests):
            reduction = skip or turn.reductions.get(call.id)
            requests.see_result(call, result, text, output is not None, pack, reduction)

    def _plan(self, at: Position, call: LoggedCall, details: Fields, turn: LoggedTurn) -> None:
        self._has_occ_state = True
        steps = objects_at(details, "plan")
        completed = sum(step.get("status") == "completed" for step in steps)
        numbers = {"steps": len(steps), "completed": completed}
        event = Event(at, "plan", Outcome.UPDATED, call, numbers=numbers)
        # OCC decides once a turn, for the first boundary in it.
        if details.get("boundary") is True and turn.boundary is None:
            event.outcome = Outcome.UNDECIDED
            turn.boundary = Boundary(event, turn.context_tokens)
        self._events.add(event)

    def _other(self, entry: LogEntry, at: Position, turn: LoggedTurn) -> None:
        data = entry.data if isinstance(entry.data, dict) else {}
        if self._meter:
            self._meter.see_other(at, entry, data)
        if entry.type == "compaction":
            self._compaction(entry, at, turn)
        elif entry.custom_type == compaction.STATE_TYPE:
            self._occ_state(data, at, turn)
        elif entry.custom_type == compaction.REMINDER_TYPE and turn.boundary:
            turn.boundary.see_reminder()
        elif entry.custom_type == compaction.REFUSAL_TYPE:
            self._events.add_final(Event(at, "compaction", Outcome.REFUSED))
            if turn.boundary:
                turn.boundary.see_refusal(string_at(data, "reason"))
        elif entry.custom_type == JOURNAL_TYPE:
            self._check_numbers(at, data, reducer.JOURNAL_NUMBERS)
            if event := reducer.read_journal(data, at, turn):
                self._events.add(event)

    def _compaction(self, entry: LogEntry, at: Position, turn: LoggedTurn) -> None:
        author = Outcome.BY_EXTENSION if entry.from_hook else Outcome.BY_PI
        numbers = {"tokens_before": self._count(at, entry.tokens_before)}
        event = Event(at, "compaction", author, numbers=numbers)
        self._events.add(event)
        if self._meter and self._meter.requests:
            self._meter.requests.see_compaction(entry, event)
        if turn.boundary:
            turn.boundary.see_compaction(event)

    def _occ_state(self, state: Fields, at: Position, turn: LoggedTurn) -> None:
        self._has_occ_state = True
        if _SIGN_OF_FIXED_SOLPI in state:
            self._fusion.see_fixed_solpi()
        if turn.boundary:
            turn.boundary.see_state(at)

    def _count(self, at: Position, value: object) -> int:
        count = as_count(value)
        if not count:
            self._entries.check_number(at.line, value)
        return count

    def _check_numbers(self, at: Position, fields: Fields, keys: Iterable[str]) -> None:
        for key in keys:
            self._entries.check_number(at.line, fields.get(key))

    def _unanswered(self) -> list[Event]:
        events = []
        for turn in self._turns.values():
            outcome = Outcome.NO_RESULT if turn.went_on else Outcome.UNFINISHED
            for call in turn.unanswered():
                event_type: EventType = "then_run" if call.has_then_run else "call"
                events.append(Event(call.at, event_type, outcome, call))
        return events
