"""The reducer's journal, and its silent gates played again."""

import re

from solpi_doctor.pi.sessions.entry_fields import Fields, count_at, name_at, object_at, string_at
from solpi_doctor.solpi.activity.branch import Turn
from solpi_doctor.solpi.activity.event import Call, Event, Position
from solpi_doctor.solpi.observation import utf8
from solpi_doctor.solpi.storage import SHA256

MIN_BYTES = 4096
MAX_CHARS = 600_000

# Outcomes that come from the replay. All others were journalled.
REPLAYED = frozenset(("too_short", "not_listed", "passed_over"))

_OUTCOMES = {
    "source-under-min-bytes": "too_short",
    "source-over-max-chars": "too_long",
    "likely-secret": "likely_secret",
    "reducer-model-unavailable": "no_route",
    "model-call-timeout": "call_failed",
    "model-call-exception": "call_failed",
    "model-response-error": "call_failed",
    "invalid-json": "rejected",
    "schema-mismatch": "rejected",
    "unverifiable-quote": "rejected",
    "missing-failure-evidence": "rejected",
    "receipt-not-smaller": "no_saving",
}
_REASON = re.compile(r"[a-z0-9_-]{1,60}")
_NO_CREDENTIALS = ("Provider is not configured", "No API key")
_TRUNCATION_NOTE = re.compile(r"Full output: [^\n]*pi-bash-")
_NOTE_LENGTH = 1000


def read_journal(data: Fields, at: Position, turn: Turn) -> Event | None:
    """Apply a journal entry. Returns an event when the entry is the first about its call."""
    kind, call_id = string_at(data, "kind"), name_at(data, "toolCallId")
    if kind not in ("candidate", "applied", "fallback"):
        return None
    event = turn.reductions.get(call_id)
    is_new = event is None or event.outcome != "unfinished"
    if event is None or is_new:
        # A call that a codemode script made has no entry of its own.
        call = (turn.calls.get(call_id) or [Call(at, call_id, "")])[0] if call_id else None
        event = Event(at, "reducer", "unfinished", call)
    event.at = at
    if SHA256.fullmatch(sha256 := string_at(data, "sourceSha256")):
        event.object = sha256
    for name, key in (("bytes", "sourceBytes"), ("receipt_bytes", "receiptBytes")):
        if key in data:
            event.numbers[name] = count_at(data, key)
    if kind != "candidate":
        event.outcome, event.detail = ("applied", "") if kind == "applied" else _fallback(data)
    if call_id:
        turn.reductions[call_id] = event
    else:
        turn.unclaimed.setdefault(event.outcome, []).append(event)
    return event if is_new else None


def _fallback(data: Fields) -> tuple[str, str]:
    reason = string_at(data, "reason")
    if reason == "model-response-error":
        if string_at(data, "errorMessage").startswith(_NO_CREDENTIALS):
            return "no_route", "no-credentials"
        if data.get("stopReason") == "aborted":
            return "call_failed", "timed-out-or-aborted"
    return _OUTCOMES.get(reason, "other"), reason if _REASON.fullmatch(reason) else "unnamed"


def replay_gates(at: Position, call: Call, output: str, result: Fields, turn: Turn) -> Event | None:
    """Why the journal does not name this call; or None, having tied a nameless fallback to it."""
    if call.id in turn.reductions or not call.command:
        return None
    # The reducer reads the whole of an output that Pi truncated. Not every result has its size.
    details = object_at(result, "details")
    whole = count_at(object_at(details, "truncation"), "totalBytes") if details else 0
    size = whole or len(utf8(output))
    is_sized = bool(whole) or not _TRUNCATION_NOTE.search(output[-_NOTE_LENGTH:])
    is_long = size >= MIN_BYTES or not is_sized
    if not (is_long or call.is_listed):
        return None
    numbers = {"bytes": size} if is_sized else {}
    if not call.is_listed:
        return Event(at, "reducer", "not_listed", call, numbers=numbers)
    causes = ["likely_secret"] if is_sized and size <= MAX_CHARS else ["too_long", "likely_secret"]
    for cause in causes if is_long else ["too_short"]:
        if turn.unclaimed.get(cause):
            fallback = turn.unclaimed[cause].pop(0)
            fallback.call, fallback.numbers = call, numbers
            return None
    return Event(at, "reducer", "passed_over" if is_long else "too_short", call, numbers=numbers)
