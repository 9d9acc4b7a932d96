"""Folding a session's log and ledger into what they say about each object."""

import sys
from collections import defaultdict

from msgspec import Struct

from solpi_doctor.pi.sessions.entries import LogEntries, LogEntry, LoggedMessage
from solpi_doctor.pi.sessions.entry_fields import (
    Fields,
    as_time,
    name_at,
    object_at,
    string_at,
    time_of,
)
from solpi_doctor.solpi.archive.facts import Citation
from solpi_doctor.solpi.archive.measure import CHUNK_BYTES
from solpi_doctor.solpi.archive.statements import Statement
from solpi_doctor.solpi.ledger import Ledger
from solpi_doctor.solpi.observation import Observation, observe
from solpi_doctor.solpi.receipt import DETAILS_KEY, JOURNAL_TYPE, Quote, receipt_of
from solpi_doctor.solpi.storage import SHA256, session_in_path
from solpi_doctor.system.limits import MIB

_ORIGINALS_BYTES = 8 * MIB
# A sound object has at most three that differ. A damaged ledger can have any number.
_FIRST_STATEMENTS = 4


class ObjectRecord(Struct, gc=False):
    """`quotes` pairs each with its line in the log; None is one that cannot be parsed.

    `owners` are the sessions in whose folders the log places a reducer archive. `original` is
    kept while there is room, because comparing it is far quicker than a second hash.
    """

    statements: list[Statement] = []
    quotes: tuple[tuple[Quote | None, int], ...] = ()
    owners: tuple[str | None, ...] = ()
    cited_by: Citation | None = None
    original: Observation | None = None
    expected: bool = False
    in_log: bool = False
    reduced: bool = False

    def hear(self, statement: Statement) -> None:
        for earlier in self.statements[:_FIRST_STATEMENTS]:
            if not statement.adds_to(earlier):
                return
            if statement.sha256 == earlier.sha256 and isinstance(earlier.sha256, str):
                # One copy of the hash serves both.
                statement.sha256 = earlier.sha256
        self.statements.append(statement)

    def place_with(self, owner: str | None) -> None:
        if owner not in self.owners:
            self.owners += (owner,)


class ObjectRecords:
    def __init__(self) -> None:
        self.by_id: defaultdict[str, ObjectRecord] = defaultdict(ObjectRecord)
        self.entry_types: set[str] = set()
        self._applied: dict[str, str] = {}
        self._room = _ORIGINALS_BYTES

    def add_log(self, log: LogEntries) -> None:
        for line, entry in log:
            self.entry_types.add(entry.type)
            if entry.message and entry.message.role == "toolResult":
                self._add_observation(entry, entry.message, log.path, line)
                self._add_receipt(entry, entry.message, log.path, line)
            elif entry.custom_type == JOURNAL_TYPE and isinstance(entry.data, dict):
                self._add_journal(entry, entry.data, log.path, line)

    def add_ledger(self, ledger: Ledger) -> None:
        for row in ledger:
            if not row.id or row.event not in ("full", "placeholder", "recall"):
                continue
            record = self.by_id[row.id]
            record.expected = True
            record.cited_by = record.cited_by or Citation(
                ledger.path,
                row.line,
                time=time_of(row.fields),
                tool=name_at(row.fields, "tool") or None,
            )
            claims = {
                "sha256": row.fields.get("contentHash"),
                "bytes": row.fields.get("originalBytes"),
                "lines": row.fields.get("originalLines"),
            }
            record.hear(Statement("ledger", ledger.path, row.line, **claims))

    def _add_observation(
        self, entry: LogEntry, result: LoggedMessage, path: str, line: int
    ) -> None:
        if observation := observe(result):
            record = self.by_id[observation.id]
            record.in_log = True
            if len(observation.data) <= min(self._room, CHUNK_BYTES):
                record.original = observation
                self._room -= len(observation.data)
            record.cited_by = record.cited_by or _citation(
                entry, path, line, result.tool_name, result.call_id
            )
            size = len(observation.data)
            record.hear(Statement("session", path, line, observation.sha256, bytes=size))

    def _add_journal(self, entry: LogEntry, data: Fields, path: str, line: int) -> None:
        sha256 = string_at(data, "sourceSha256")
        if not SHA256.fullmatch(sha256):
            return
        record = self.by_id[sha256]
        record.expected = True
        tool, call_id = name_at(data, "toolName"), name_at(data, "toolCallId")
        record.cited_by = record.cited_by or _citation(entry, path, line, tool, call_id)
        claims = {"bytes": data.get("sourceBytes"), "lines": data.get("sourceLines")}
        record.hear(Statement("session", path, line, sha256, **claims))
        if "sourcePath" in data:
            record.place_with(session_in_path(data["sourcePath"]))
        if data.get("kind") == "applied":
            record.reduced = True
            self._applied[call_id] = sha256

    def _add_receipt(self, entry: LogEntry, result: LoggedMessage, path: str, line: int) -> None:
        journaled = self._applied.pop(result.call_id, None)
        receipt = receipt_of(result, journaled=journaled is not None)
        if receipt is None:
            return
        marked = object_at(result.details or {}, DETAILS_KEY)
        candidates = (
            journaled or "",
            string_at(marked, "sourceSha256"),
            receipt.source_sha256 or "",
        )
        sha256 = next(filter(SHA256.fullmatch, candidates), None)
        if sha256 is None:
            return
        record = self.by_id[sha256]
        record.expected = record.reduced = True
        record.cited_by = _citation(entry, path, line, result.tool_name, result.call_id)
        record.place_with(session_in_path(receipt.source_path))
        claims = {"bytes": receipt.source_bytes, "lines": receipt.source_lines}
        record.hear(Statement("session", path, line, receipt.source_sha256, **claims))
        record.quotes += tuple((quote, line) for quote in receipt.quotes)
        if receipt.unreadable_quotes:
            record.quotes += ((None, line),)


def _citation(entry: LogEntry, path: str, line: int, tool: str, call_id: str) -> Citation:
    time = as_time(entry.timestamp)
    return Citation(path, line, entry.id or None, time, sys.intern(tool) or None, call_id or None)
