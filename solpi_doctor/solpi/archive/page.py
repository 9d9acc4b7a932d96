"""One page of an object, as `obs_recall` gives it."""

from solpi_doctor.solpi.archive.facts import ObjectFacts
from solpi_doctor.solpi.archive.reread import reread
from solpi_doctor.solpi.observation import count_lines
from solpi_doctor.system.model import Frozen

PAGE_BYTES = 15872
PAGE_LINES = 398


class RecallPage(Frozen):
    """`text` is the whole result of `obs_recall`: two header lines, then the bytes."""

    id: str
    offset: int
    next_offset: int
    eof: bool
    bytes: int
    lines: int
    text: str


def read_page(facts: ObjectFacts, offset: int) -> RecallPage:
    """Raises OSError unless the object still is as it was verified."""
    window = bytearray()
    position = 0

    def keep(chunk: bytes) -> None:
        nonlocal position
        start = offset - position
        window.extend(chunk[max(0, start) : max(0, start + PAGE_BYTES + 1)])
        position += len(chunk)

    reread(facts, keep)
    return page_of(facts.id, bytes(window), offset)


def page_of(object_id: str, rest: bytes, offset: int) -> RecallPage:
    """`rest` is the object from `offset` on: all of it, or more than a page."""
    *whole_lines, after = rest[:PAGE_BYTES].split(b"\n", PAGE_LINES)
    end = min(len(rest), PAGE_BYTES) - (len(after) if len(whole_lines) == PAGE_LINES else 0)
    while 0 < end < len(rest) and _continues_a_character(rest[end]):
        end -= 1
    data, eof = rest[:end], end == len(rest)
    lines = count_lines(data)
    header = (
        f"[obs_recall id={object_id} offset={offset} next_offset={offset + end} "
        f"eof={str(eof).lower()}]\n"
        f"[chunk_bytes={end} chunk_lines={lines}; use next_offset to continue]\n"
    )
    return RecallPage(
        id=object_id,
        offset=offset,
        next_offset=offset + end,
        eof=eof,
        bytes=end,
        lines=lines,
        text=header + data.decode(errors="replace"),
    )


def _continues_a_character(byte: int) -> bool:
    return byte & 0xC0 == 0x80
