"""Folding a session log, as it streams, into events."""

import sys
from dataclasses import dataclass
from itertools import chain

from solpi_doctor.pi.entry_fields import (
    Fields,
    count_at,
    name_at,
    object_at,
    objects_at,
    text_at,
    time_of,
)
from solpi_doctor.pi.session_log import JsonLines, LogDamage
from solpi_doctor.pi.session_store import SessionFile
from solpi_doctor.pi.session_tree import SessionTree
from solpi_doctor.solpi.activity import compaction, reducer
from solpi_doctor.solpi.activity.branch import Branch, Turn, patched
from solpi_doctor.solpi.activity.calls import FUSED_TOOLS, command_key, read_call
from solpi_doctor.solpi.activity.compaction import Boundary
from solpi_doctor.solpi.activity.event import Call, Event, Position
from solpi_doctor.solpi.activity.fusion import FusionReader
from solpi_doctor.solpi.activity.packing import PackingReader
from solpi_doctor.solpi.activity.then_run import Verdict
from solpi_doctor.solpi.observation import text_blocks
from solpi_doctor.solpi.receipt import journal_data, receipt_of
from solpi_doctor.system.garbage import collection_paused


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
def read_timeline(session: SessionFile) -> Timeline:
    lines = JsonLines(session.path)
    reader = _Reader(session)
    for line, entry in lines:
        if entry.get("type") != "session":
            reader.add(line, entry)
    return reader.finish(lines.damage())


class _Reader:
    def __init__(self, session: SessionFile) -> None:
        self._session = session
        self._tree = SessionTree()
        self._branches = [Branch(Turn())]
        self._events: list[Event] = []
        self._turns: list[Turn] = []
        self._fusion = FusionReader(session)
        self._packing = PackingReader(session)
        self._has_occ_state = False

    def add(self, line: int, entry: Fields) -> None:
        node = self._tree.add(entry)
        at = Position(line, node, name_at(entry, "id"), time_of(entry))
        branch = self._branches[self._tree.parents[node]]
        message = object_at(entry, "message") if entry.get("type") == "message" else {}
        match message.get("role"):
            case "assistant":
                branch = self._reply(message, at, branch)
            case "toolResult":
                self._result(message, at, branch)
            case "user":
                self._prompt(at, branch.turn)
            case "system":
                branch = branch._replace(tools=patched(branch.tools, message, at.time))
            case "bashExecution":
                self._typed_command(message, at)
            case _:
                self._other(entry, at, branch.turn)
        self._branches.append(branch)

    def finish(self, damage: LogDamage) -> Timeline:
        for turn in self._turns:
            for call in chain.from_iterable(turn.calls.values()):
                if not call.is_answered:
                    self._record(self._unanswered(call, turn))
        tools = self._branches[-1].tools
        # The turns take as much memory as the events, and have served their purpose.
        self._branches, self._turns = [], []
        self._fusion.finish(self._tree)
        self._packing.finish(tools)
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

    def _record(self, *events: Event | None) -> None:
        self._events.extend(filter(None, events))

    def _prompt(self, at: Position, turn: Turn) -> None:
        turn.went_on = True
        if turn.boundary:
            turn.boundary.see_prompt()
        self._record(Event(at, "prompt", "sent"))

    def _typed_command(self, message: Fields, at: Position) -> None:
        if message.get("exitCode") == 0 and not message.get("cancelled"):
            self._fusion.succeeded(command_key(text_at(message, "command")), at.node)

    def _reply(self, message: Fields, at: Position, branch: Branch) -> Branch:
        branch.turn.went_on = True
        tokens = count_at(object_at(message, "usage"), "totalTokens")
        turn = Turn(context_tokens=tokens)
        if branch.turn.boundary and branch.turn.boundary.see_reply(message, at):
            outcome, turn.boundary = "stopped_by_occ", branch.turn.boundary
        elif compaction.is_abort(message):
            outcome = "aborted"
        else:
            outcome = "error" if message.get("stopReason") == "error" else "answered"
        model = sys.intern(f"{name_at(message, 'provider')}/{name_at(message, 'model')}".strip("/"))
        numbers = {"tokens": tokens} if tokens else {}
        self._record(Event(at, "request", outcome, detail=model, numbers=numbers))
        # Pi runs none of the calls in a reply that broke off.
        for block in objects_at(message, "content") if outcome == "answered" else ():
            if block.get("type") == "toolCall":
                call = read_call(block, at)
                turn.calls.setdefault(call.id, []).append(call)
        self._turns.append(turn)
        return Branch(turn, branch.tools)

    def _result(self, message: Fields, at: Position, branch: Branch) -> None:
        turn, call_id = branch.turn, name_at(message, "toolCallId")
        known = turn.answer(call_id)
        call = known or Call(at, call_id, name_at(message, "toolName"))
        blocks, is_error = text_blocks(message), bool(message.get("isError"))
        output = None
        if known and call.tool in FUSED_TOOLS:
            reduction = turn.reductions.get(call_id)
            journaled = reduction is not None and reduction.outcome == "applied"
            receipt = receipt_of(message, journaled=journaled)
            event, marked = self._fusion.result(at, call, blocks, is_error, receipt, branch.tools)
            output = marked.output if marked else None
        elif call.tool == "obs_recall":
            event = self._packing.recall(at, call, message, "\n".join(blocks))
        elif call.tool == "update_plan" and "boundary" in object_at(message, "details"):
            event = self._plan(at, call, object_at(message, "details"), turn)
        elif is_error:
            event = Event(at, "call", "error", call)
        else:
            event = Event(at, "call", "changed_files" if call.changes_files else "ok", call)
        if call.tool == "bash":
            output = "\n".join(blocks)
            self._fusion.succeeded(None if is_error else call.command, call.at.node)
        if "nestedCalls" in message:
            self._record(*self._fusion.nested(at, object_at(message, "nestedCalls")))
        self._record(
            event,
            None if output is None else reducer.replay_gates(at, call, output, message, turn),
            self._packing.observation(at, call, message),
        )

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
