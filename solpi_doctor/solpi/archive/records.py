"""Folding a session's log and ledger into what they say about each object."""

from collections import defaultdict
from dataclasses import dataclass, field

from solpi_doctor.pi.sessions.entry_fields import Fields, name_at, object_at, string_at, time_of
from solpi_doctor.pi.sessions.log import JsonLines
from solpi_doctor.solpi.archive.facts import Citation
from solpi_doctor.solpi.archive.measure import CHUNK_BYTES
from solpi_doctor.solpi.archive.statements import Statement
from solpi_doctor.solpi.ledger import Ledger
from solpi_doctor.solpi.observation import Observation, observe
from solpi_doctor.solpi.receipt import Quote, journal_data, receipt_of
from solpi_doctor.solpi.storage import SHA256, session_in_path
from solpi_doctor.system.limits import MIB

_ORIGINALS_BYTES = 32 * MIB


@dataclass(slots=True)
class ObjectRecord:
    """`quotes` pairs each with its line in the log; None is one that cannot be parsed.

    `owners` are the sessions in whose folders the log places a reducer archive. `original` is
    kept while there is room, because comparing it is far quicker than a second hash.
    """

    statements: list[Statement] = field(default_factory=list)
    quotes: list[tuple[Quote | None, int]] = field(default_factory=list)
    owners: set[str | None] = field(default_factory=set)
    cited_by: Citation | None = None
    original: Observation | None = None
    expected: bool = False
    in_log: bool = False
    reduced: bool = False


class ObjectRecords:
    def __init__(self) -> None:
        self.by_id: defaultdict[str, ObjectRecord] = defaultdict(ObjectRecord)
        self.entry_types: set[str] = set()
        self._applied: dict[str, str] = {}
        self._room = _ORIGINALS_BYTES

    def add_log(self, log: JsonLines) -> None:
        for line, entry in log:
            self.entry_types.add(name_at(entry, "type"))
            message = object_at(entry, "message")
            if message.get("role") == "toolResult":
                self._add_observation(entry, message, log.path, line)
                self._add_receipt(entry, message, log.path, line)
            elif (data := journal_data(entry)) is not None:
                self._add_journal(entry, data, log.path, line)

    def add_ledger(self, ledger: Ledger) -> None:
        for row in ledger.rows:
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
            record.statements.append(Statement("ledger", claims, ledger.path, row.line))

    def _add_observation(self, entry: Fields, message: Fields, path: str, line: int) -> None:
        if observation := observe(message):
            record = self.by_id[observation.id]
            record.in_log = True
            if len(observation.data) <= min(self._room, CHUNK_BYTES):
                record.original = observation
                self._room -= len(observation.data)
            record.cited_by = record.cited_by or _citation(entry, message, path, line)
            claims = {"sha256": observation.sha256, "bytes": len(observation.data)}
            record.statements.append(Statement("session", claims, path, line))

    def _add_journal(self, entry: Fields, data: Fields, path: str, line: int) -> None:
        sha256 = string_at(data, "sourceSha256")
        if not SHA256.fullmatch(sha256):
            return
        record = self.by_id[sha256]
        record.expected = True
        record.cited_by = record.cited_by or _citation(entry, data, path, line)
        claims = {"bytes": data.get("sourceBytes"), "lines": data.get("sourceLines")}
        record.statements.append(Statement("session", {"sha256": sha256, **claims}, path, line))
        if "sourcePath" in data:
            record.owners.add(session_in_path(data["sourcePath"]))
        if data.get("kind") == "applied":
            record.reduced = True
            self._applied[name_at(data, "toolCallId")] = sha256

    def _add_receipt(self, entry: Fields, message: Fields, path: str, line: int) -> None:
        journaled = self._applied.pop(name_at(message, "toolCallId"), None)
        receipt = receipt_of(message, journaled=journaled is not None)
        if receipt is None:
            return
        marked = object_at(object_at(message, "details"), "evidencePreservingReducer")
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
        record.cited_by = _citation(entry, message, path, line)
        record.owners.add(session_in_path(receipt.source_path))
        claims = {"bytes": receipt.source_bytes, "lines": receipt.source_lines}
        record.statements.append(
            Statement("session", {"sha256": receipt.source_sha256, **claims}, path, line)
        )
        quotes = (*receipt.quotes, *[None] * bool(receipt.unreadable_quotes))
        record.quotes += ((quote, line) for quote in quotes)


def _citation(entry: Fields, call: Fields, path: str, line: int) -> Citation:
    return Citation(
        path,
        line,
        entry=name_at(entry, "id") or None,
        time=time_of(entry),
        tool=name_at(call, "toolName") or None,
        tool_call_id=name_at(call, "toolCallId") or None,
    )
