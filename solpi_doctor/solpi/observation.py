"""Which tool results ObservationPack archives, under which id, and how it counts them."""

import hashlib

from msgspec import Struct
from stringzilla import contains

from solpi_doctor.pi.sessions.entries import LoggedMessage

THRESHOLD_BYTES = 10240
RECEIPT_MARKER = "sol_pi_evidence_receipt_v1"
# A character takes at most four bytes.
SURELY_SMALL_CHARS = THRESHOLD_BYTES // 4

_RECEIPT_MARKER_BYTES = RECEIPT_MARKER.encode()


class Observation(Struct, frozen=True):
    id: str
    sha256: str
    data: bytes


def utf8(text: str) -> bytes:
    """The bytes that Node writes for a string: each lone surrogate becomes U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace").encode()


def utf16_length(text: str) -> int:
    """JavaScript's `length`."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2


def text_sha256(text: str) -> str:
    return hashlib.sha256(utf8(text)).hexdigest()


def count_lines(data: bytes) -> int:
    """ObservationPack's rule: only LF ends a line, and a last line needs none."""
    return data.count(b"\n") + (data[-1:] not in (b"", b"\n"))


def observation_id(tool: str, call_id: str, sha256: str) -> str:
    return "obs_" + text_sha256(f"{tool}\0{call_id}\0{sha256}")[:24]


def observe(result: LoggedMessage) -> Observation | None:
    """The observation that a tool's result becomes, if it is all text and no error."""
    texts = result.texts()
    if result.is_error or len(texts) != len(result.content):
        return None
    return observation_of(result.tool_name, result.tool_call_id, "\n".join(texts))


def observation_of(tool: str, call_id: str, text: str) -> Observation | None:
    if len(text) <= SURELY_SMALL_CHARS:
        return None
    data = utf8(text)
    if len(data) <= THRESHOLD_BYTES or _holds_a_receipt(data):
        return None
    sha256 = hashlib.sha256(data).hexdigest()
    return Observation(observation_id(tool, call_id, sha256), sha256, data)


def _holds_a_receipt(data: bytes) -> bool:
    """The marker must be a whole line. The quick search spares nearly every output the split."""
    return contains(data, _RECEIPT_MARKER_BYTES) and _RECEIPT_MARKER_BYTES in data.split(b"\n")
