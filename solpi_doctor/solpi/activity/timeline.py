"""Folding a session log, as it streams, into events."""

import sys
from collections import defaultdict
from dataclasses import dataclass
from itertools import chain

from solpi_doctor.pi.sessions.entry_fields import (
    Fields,
    count_at,
    name_at,
    object_at,
    objects_at,
    string_at,
)
from solpi_doctor.pi.sessions.log import JsonLines, LogDamage
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.pi.sessions.tree import ROOT, SessionTree
from solpi_doctor.solpi.activity import compaction, reducer
from solpi_doctor.solpi.activity.branch import ToolList, Turn, patched
from solpi_doctor.solpi.activity.calls import FUSED_TOOLS, command_key, read_call
from solpi_doctor.solpi.activity.compaction import Boundary
from solpi_doctor.solpi.activity.event import Call, Event, EventType, Position
from solpi_doctor.solpi.activity.fusion import FusionReader
from solpi_doctor.solpi.activity.packing import PackingReader
from solpi_doctor.solpi.activity.then_run import Verdict
from solpi_doctor.solpi.archive.sources import roots_of
from solpi_doctor.solpi.observation import SURELY_SMALL_CHARS, text_blocks
from solpi_doctor.solpi.receipt import journal_data, receipt_of
from solpi_doctor.system.collector import collection_paused


@dataclass(frozen=True)
class Timeline:
    session: SessionFile
    events: list[Event]
    tree: SessionTree
    damage: LogDamage
    ledger_damage: LogDamage | None
    has_archive: bool | None
    has_occ_state: bool


@collection_paused()
def read_timeline(
    session: SessionFile, agent_dir: str | None = None, *, fold_routine: bool = False
) -> Timeline:
    """`fold_routine` keeps one event for all like prompts, requests and calls that went well."""
    lines = JsonLines(session.path)
    reader = _Reader(session, agent_dir, fold_routine)
    for line, entry in lines:
        reader.add(line, entry)
    return reader.finish(lines.damage())


class _Reader:
    def __init__(self, session: SessionFile, agent_dir: str | None, fold_routine: bool) -> None:
        roots = roots_of(session, agent_dir)
        self._session = session
        self._tree = SessionTree()
        # By node: the reply that began its turn, and the tools on offer.
        self._replies = [ROOT]
        self._tools: list[ToolList | None] = [None]
        # By reply. A turn is dropped once it is settled and the next has begun.
        self._turns: defaultdict[int, Turn] = defaultdict(Turn)
        self._events: list[Event] = []
        self._folds_routine = fold_routine
        self._folded: dict[tuple[str, str, str], Event] = {}
        self._fusion = FusionReader(roots, self._tree)
        self._packing = PackingReader(session, roots)
        self._has_occ_state = False

    def add(self, line: int, entry: Fields) -> None:
        kind = entry.get("type")
        if kind == "session":
            return
        node = self._tree.add(entry)
        parent = self._tree.parents[node]
        at = Position(line, node, name_at(entry, "id"), name_at(entry, "timestamp"))
        reply, tools = self._replies[parent], self._tools[parent]
        turn = self._turns[reply]
        message = object_at(entry, "message") if kind == "message" else {}
        match message.get("role"):
            case "assistant":
                self._turns[node] = self._reply(message, at, turn)
                if turn.is_settled():
                    del self._turns[reply]
                reply = node
            case "toolResult":
                self._result(message, at, turn, tools)
            case "user":
                self._prompt(at, turn)
            case "system":
                tools = patched(tools, message, at.time)
            case "bashExecution":
                self._typed_command(message, at)
            case _:
                self._other(entry, at, turn)
        self._replies.append(reply)
        self._tools.append(tools)

    def finish(self, damage: LogDamage) -> Timeline:
        for turn in self._turns.values():
            for call in chain.from_iterable(turn.calls.values()):
                if call in turn.waiting:
                    self._record(self._unanswered(call, turn))
        self._fusion.finish()
        self._packing.finish(self._tools[-1])
        for event in self._events:
            if event.outcome == "not_resumed" and not self._tree.is_active(event.at.node):
                event.is_resolved = True
        return Timeline(
            session=self._session,
            events=sorted(self._events, key=lambda event: event.at.line),
            tree=self._tree,
            damage=damage,
            ledger_damage=self._packing.ledger_damage,
            has_archive=self._packing.has_archive,
            has_occ_state=self._has_occ_state,
        )

    def _record(self, event: Event | None) -> None:
        if event:
            self._events.append(event)

    def _record_routine(
        self,
        at: Position,
        kind: EventType,
        outcome: str,
        call: Call | None = None,
        detail: str = "",
        tokens: int = 0,
    ) -> None:
        """An event that is final, and that no finding names."""
        key = kind, outcome, detail
        if event := self._folded.get(key):
            event.at, event.call = at, call
            event.times += 1
        else:
            self._record(event := Event(at, kind, outcome, call, detail=sys.intern(detail)))
            if self._folds_routine:
                self._folded[key] = event
        if tokens:
            event.numbers["tokens"] = event.numbers.get("tokens", 0) + tokens

    def _prompt(self, at: Position, turn: Turn) -> None:
        turn.went_on = True
        if turn.boundary:
            turn.boundary.see_prompt()
        self._record_routine(at, "prompt", "sent")

    def _typed_command(self, message: Fields, at: Position) -> None:
        if message.get("exitCode") == 0 and not message.get("cancelled"):
            self._fusion.succeeded(command_key(string_at(message, "command")), at.node)

    def _reply(self, message: Fields, at: Position, before: Turn) -> Turn:
        before.went_on = True
        turn = Turn(count_at(object_at(message, "usage"), "totalTokens"))
        if before.boundary and before.boundary.see_reply(message, at):
            outcome, turn.boundary = "stopped_by_occ", before.boundary
        elif message.get("stopReason") in ("aborted", "error"):
            outcome = "aborted" if compaction.is_abort(message) else "error"
        else:
            outcome = "answered"
        model = f"{name_at(message, 'provider')}/{name_at(message, 'model')}".strip("/")
        self._record_routine(at, "request", outcome, None, model, turn.context_tokens)
        # Pi runs none of the calls in a reply that broke off.
        for block in objects_at(message, "content") if outcome == "answered" else ():
            if block.get("type") == "toolCall":
                turn.ask(call := read_call(block, at))
                if call.has_then_run:
                    self._fusion.watch(call)
        return turn

    def _result(self, message: Fields, at: Position, turn: Turn, tools: ToolList | None) -> None:
        call_id = name_at(message, "toolCallId")
        known = turn.answer(call_id)
        call = known or Call(at, call_id, name_at(message, "toolName"))
        blocks, is_error = text_blocks(message), bool(message.get("isError"))
        text, output = "\n".join(blocks), None
        if "nestedCalls" in message:
            self._events += self._fusion.nested(at, object_at(message, "nestedCalls"))
        if known and call.tool in FUSED_TOOLS:
            reduction = turn.reductions.get(call_id)
            journaled = reduction is not None and reduction.outcome == "applied"
            receipt = receipt_of(message, journaled=journaled)
            event, marked = self._fusion.result(at, call, blocks, is_error, receipt, tools)
            self._record(event)
            output = marked.output if marked else None
        elif call.tool == "obs_recall":
            self._record(self._packing.recall(at, call, message, text))
        elif call.tool == "update_plan" and "boundary" in object_at(message, "details"):
            self._record(self._plan(at, call, object_at(message, "details"), turn))
        elif is_error or call.changes_files:
            self._record(Event(at, "call", "error" if is_error else "changed_files", call))
        else:
            self._record_routine(at, "call", "ok", call)
            self._fusion.succeeded(call.command, call.at.node)
        if call.tool == "bash":
            output = text
        if output is not None:
            self._record(reducer.replay_gates(at, call, output, message, turn))
        if len(text) > SURELY_SMALL_CHARS:
            self._record(self._packing.observation(at, call, message))

    def _plan(self, at: Position, call: Call, details: Fields, turn: Turn) -> Event:
        self._has_occ_state = True
        steps = objects_at(details, "plan")
        completed = sum(step.get("status") == "completed" for step in steps)
        numbers = {"steps": len(steps), "completed": completed}
        event = Event(at, "plan", "updated", call, numbers=numbers)
        # OCC decides once a turn, for the first boundary in it.
        if details.get("boundary") is True and turn.boundary is None:
            event.outcome = "undecided"
            turn.boundary = Boundary(event, turn.context_tokens)
        return event

    def _other(self, entry: Fields, at: Position, turn: Turn) -> None:
        custom_type = entry.get("customType")
        if entry.get("type") == "compaction":
            numbers = {"tokens_before": count_at(entry, "tokensBefore")}
            author = "by_extension" if entry.get("fromHook") else "by_pi"
            self._record(event := Event(at, "compaction", author, numbers=numbers))
            if turn.boundary:
                turn.boundary.see_compaction(event)
        elif custom_type == compaction.STATE_TYPE:
            self._has_occ_state = True
            if turn.boundary:
                turn.boundary.see_state(at)
        elif custom_type == compaction.REMINDER_TYPE and turn.boundary:
            turn.boundary.see_reminder()
        elif custom_type == compaction.REFUSAL_TYPE:
            self._record(Event(at, "compaction", "refused"))
        elif data := journal_data(entry):
            self._record(reducer.read_journal(data, at, turn))

    def _unanswered(self, call: Call, turn: Turn) -> Event:
        outcome = "no_result" if turn.went_on else "unfinished"
        if call.has_then_run:
            return self._fusion.event(call.at, call, Verdict(outcome))
        return Event(call.at, "call", outcome, call)
