"""The reducer's journal, and its silent gates played again."""

import re

from solpi_doctor.pi.sessions.entries import LoggedMessage
from solpi_doctor.pi.sessions.entry_fields import Fields, count_at, name_at, object_at, string_at
from solpi_doctor.solpi.activity.branch import LoggedTurn
from solpi_doctor.solpi.activity.event import Event, LoggedCall, Position
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.observation import utf8
from solpi_doctor.solpi.receipt import Receipt, receipt_of
from solpi_doctor.solpi.storage import SHA256

MIN_BYTES = 4096
MAX_CHARS = 600_000
# The journal's names for the numbers of an event.
JOURNAL_NUMBERS = {"sourceBytes": "bytes", "receiptBytes": "receipt_bytes"}

_OUTCOMES = {
    "source-under-min-bytes": Outcome.TOO_SHORT,
    "source-over-max-chars": Outcome.TOO_LONG,
    "likely-secret": Outcome.LIKELY_SECRET,
    "reducer-model-unavailable": Outcome.NO_ROUTE,
    "model-call-timeout": Outcome.CALL_FAILED,
    "model-call-exception": Outcome.CALL_FAILED,
    "model-response-error": Outcome.CALL_FAILED,
    "invalid-json": Outcome.REJECTED,
    "schema-mismatch": Outcome.REJECTED,
    "unverifiable-quote": Outcome.REJECTED,
    "missing-failure-evidence": Outcome.REJECTED,
    "receipt-not-smaller": Outcome.NO_SAVING,
}
_REASON = re.compile(r"[a-z0-9_-]{1,60}")
_NO_CREDENTIALS = ("Provider is not configured", "No API key")
_TRUNCATION_NOTE = re.compile(r"Full output: [^\n]*pi-bash-")
_NOTE_LENGTH = 1000


def read_journal(data: Fields, at: Position, turn: LoggedTurn) -> Event | None:
    """Apply a journal entry. Returns an event when the entry is the first about its call."""
    kind, call_id = string_at(data, "kind"), name_at(data, "toolCallId")
    if kind not in ("candidate", "applied", "fallback"):
        return None
    event = turn.reductions.get(call_id)
    is_new = event is None or event.outcome is not Outcome.UNFINISHED
    if event is None or is_new:
        event = Event(at, "reducer", Outcome.UNFINISHED, _call_named(call_id, at, turn))
    event.at = at
    if SHA256.fullmatch(sha256 := string_at(data, "sourceSha256")):
        event.object = sha256
    for key, name in JOURNAL_NUMBERS.items():
        if key in data:
            event.numbers[name] = count_at(data, key)
    if kind == "applied":
        event.outcome, event.detail = Outcome.APPLIED, ""
    elif kind == "fallback":
        event.outcome, event.detail = _fallback(data)
    if call_id:
        turn.reductions[call_id] = event
    else:
        turn.unclaimed.setdefault(event.outcome, []).append(event)
    return event if is_new else None


def _call_named(call_id: str, at: Position, turn: LoggedTurn) -> LoggedCall | None:
    if not call_id:
        return None
    asked = turn.calls.get(call_id)
    # A call that a codemode script made has no entry of its own.
    return asked[0] if asked else LoggedCall(at, call_id, "")


def _fallback(data: Fields) -> tuple[Outcome, str]:
    reason = string_at(data, "reason")
    if reason == "model-response-error":
        if string_at(data, "errorMessage").startswith(_NO_CREDENTIALS):
            return Outcome.NO_ROUTE, "no-credentials"
        if data.get("stopReason") == "aborted":
            return Outcome.CALL_FAILED, "timed-out-or-aborted"
    return _OUTCOMES.get(reason, Outcome.OTHER), reason if _REASON.fullmatch(reason) else "unnamed"


def receipt_in(result: LoggedMessage, turn: LoggedTurn) -> Receipt | None:
    reduction = turn.reductions.get(result.call_id)
    is_journalled = reduction is not None and reduction.outcome is Outcome.APPLIED
    return receipt_of(result, journaled=is_journalled)


def replay_gates(
    at: Position, call: LoggedCall, output: str, result: LoggedMessage, turn: LoggedTurn
) -> Event | None:
    """Why the journal does not name this call; or None, having tied a nameless fallback to it."""
    if call.id in turn.reductions or not call.command:
        return None
    size = _whole_size(output, result)
    is_long = size is None or size >= MIN_BYTES
    if not (is_long or call.is_listed):
        return None
    numbers = {} if size is None else {"bytes": size}
    if not call.is_listed:
        return Event(at, "reducer", Outcome.NOT_LISTED, call, numbers=numbers)
    if not is_long:
        skip, fallbacks = Outcome.TOO_SHORT, [Outcome.TOO_SHORT]
    elif size is not None and size <= MAX_CHARS:
        skip, fallbacks = Outcome.PASSED_OVER, [Outcome.LIKELY_SECRET]
    else:
        skip, fallbacks = Outcome.PASSED_OVER, [Outcome.TOO_LONG, Outcome.LIKELY_SECRET]
    for outcome in fallbacks:
        if turn.unclaimed.get(outcome):
            fallback = turn.unclaimed[outcome].pop(0)
            fallback.call, fallback.numbers = call, numbers
            return None
    return Event(at, "reducer", skip, call, numbers=numbers)


def _whole_size(output: str, result: LoggedMessage) -> int | None:
    """The reducer reads the whole of an output that Pi truncated. Not every result has its size."""
    if result.details and (size := count_at(object_at(result.details, "truncation"), "totalBytes")):
        return size
    return None if _TRUNCATION_NOTE.search(output[-_NOTE_LENGTH:]) else len(utf8(output))
