"""Hashing and counting an object in one streaming pass."""

import codecs
import errno
import hashlib
import os
from collections.abc import Callable, Iterable
from typing import NamedTuple

# Python's own counting would cost as much as the hash.
from stringzilla import count, count_byteset, utf8_count

from solpi_doctor.solpi.observation import Observation, utf16_length
from solpi_doctor.solpi.storage import kind_of
from solpi_doctor.system.limits import MIB, OBJECT_BYTES, TooLargeError
from solpi_doctor.system.nofollow import Folder

CHUNK_BYTES = MIB

# In UTF-8, the first bytes of the characters that JavaScript counts twice.
_STARTS_OF_SURROGATE_PAIRS = b"\xf0\xf1\xf2\xf3\xf4"

Listener = Callable[[bytes], object]

_Decoder = codecs.getincrementaldecoder("utf-8")


class Measure(NamedTuple):
    sha256: str
    bytes: int
    chars: int
    lines: int


def measure(folder: Folder, object_id: str, listener: Listener | None = None) -> Measure:
    """Measure an object, showing each chunk to `listener`. Raises OSError or TooLargeError."""
    with folder.reading(f"{object_id}.txt") as (descriptor, size):
        refuse_huge_object(size)
        chunks = _chunks(descriptor, size)
        measured = measure_chunks(chunks, kind_of(object_id) == "reducer", listener)
    if measured.bytes != size:
        raise OSError(errno.EIO, "A read did not give as many bytes as the file has")
    return measured


def measure_if_same(folder: Folder, original: Observation) -> Measure | None:
    """The same answer without hashing, for an object that has just these bytes. Raises OSError."""
    data = original.data
    with folder.reading(f"{original.id}.txt") as (descriptor, size):
        if size != len(data) or os.read(descriptor, size) != data:
            return None
    chars = utf8_count(data) + count_byteset(data, _STARTS_OF_SURROGATE_PAIRS)
    return Measure(original.sha256, size, chars, count(data, b"\n") + (not data.endswith(b"\n")))


def refuse_huge_object(size: int) -> None:
    if size > OBJECT_BYTES:
        raise TooLargeError(f"larger than the limit of {OBJECT_BYTES // MIB:,} MiB")


def _chunks(descriptor: int, remaining: int) -> Iterable[bytes]:
    while remaining > 0 and (chunk := os.read(descriptor, min(remaining, CHUNK_BYTES))):
        remaining -= len(chunk)
        yield chunk


def measure_chunks(
    chunks: Iterable[bytes], is_reducer: bool, listener: Listener | None = None
) -> Measure:
    digest = hashlib.sha256()
    decoder = None
    size = chars = newlines = 0
    chunk = b""
    for chunk in chunks:
        digest.update(chunk)
        size += len(chunk)
        newlines += count(chunk, b"\n")
        if decoder is None and chunk.isascii():
            chars += len(chunk)
        else:
            decoder = decoder or _Decoder("replace")
            chars += utf16_length(decoder.decode(chunk))
        if listener:
            listener(chunk)
    if decoder:
        chars += len(decoder.decode(b"", final=True))
    # The reducer counts the empty line after a final LF. ObservationPack does not.
    has_last_line = size > 0 and (is_reducer or not chunk.endswith(b"\n"))
    return Measure(digest.hexdigest(), size, chars, newlines + has_last_line)
