"""The receipt that the reducer leaves in a tool result, and its journal in the session log."""

import json
import re
from typing import NamedTuple

from solpi_doctor.pi.sessions.entries import LoggedMessage
from solpi_doctor.solpi.observation import RECEIPT_MARKER

JOURNAL_TYPE = "sol-pi-evidence-preserving-reducer-v1"
DETAILS_KEY = "evidencePreservingReducer"

# A receipt is a whole bash result, or what follows the marker of a fused call.
_START = re.compile(rf"(?:\A|\[then_run:(?:succeeded|failed)\][\r\n]+)(?={RECEIPT_MARKER}\n)")
_QUOTE = re.compile(r'- kind=(\S+) line=([0-9]{1,15}) quote_sha256=(\S+) quote=(".*")')
_COUNT = re.compile(r"[0-9]{1,15}")


class Quote(NamedTuple):
    kind: str
    line: int
    sha256: str
    text: str


class Receipt(NamedTuple):
    """A field that is absent or malformed is None."""

    status: str | None
    source_sha256: str | None
    source_bytes: int | None
    source_lines: int | None
    source_path: str | None
    provider: str | None
    model: str | None
    quotes: tuple[Quote, ...]
    unreadable_quotes: int


def receipt_of(result: LoggedMessage, *, journaled: bool = False) -> Receipt | None:
    """The receipt in a tool result.

    A command can print one, so the text counts only when the reducer marked the result's details,
    or when the caller saw it `journaled` as applied to this call.
    """
    if journaled or (result.details and DETAILS_KEY in result.details):
        return next(filter(None, map(find_receipt, result.texts())), None)
    return None


def find_receipt(text: str) -> Receipt | None:
    """The receipt in one text block, whoever wrote it."""
    start = _START.search(text)
    if start is None:
        return None
    fields: dict[str, str] = {}
    quotes: list[Quote | None] = []
    for line in text[start.end() :].split("\n"):
        if not line.startswith("- "):
            key, _, value = line.partition("=")
            fields.setdefault(key, value)
        elif line != "- none":
            quotes.append(_quote(line))
        if "readback" in fields:
            break
    return Receipt(
        status=fields.get("status"),
        source_sha256=fields.get("source_sha256"),
        source_bytes=_count(fields.get("source_bytes", "")),
        source_lines=_count(fields.get("source_lines", "")),
        source_path=fields.get("source_artifact"),
        provider=fields.get("reducer_provider"),
        model=fields.get("reducer_model"),
        quotes=tuple(filter(None, quotes)),
        unreadable_quotes=quotes.count(None),
    )


def _count(text: str) -> int | None:
    return int(text) if _COUNT.fullmatch(text) else None


def _quote(line: str) -> Quote | None:
    match = _QUOTE.fullmatch(line)
    try:
        return Quote(match[1], int(match[2]), match[3], json.loads(match[4])) if match else None
    except ValueError:
        return None
