"""Reading files that may be huge, missing or not files at all."""

import errno
import os
import re
import stat
import sys
from pathlib import Path
from typing import BinaryIO
from urllib.parse import unquote, urlsplit

from solpi_doctor.system.limits import MIB, SMALL_FILE_BYTES, TooLargeError

# Without it, opening a FIFO waits for a writer. Windows has neither the flag nor FIFOs.
NON_BLOCKING: int = getattr(os, "O_NONBLOCK", 0)
_PIECE_BYTES = 64 * 1024


def open_regular(path: str | Path) -> BinaryIO:
    """Open a regular file, following links. Raises OSError for anything else."""
    stream = open(path, "rb", opener=lambda name, flags: os.open(name, flags | NON_BLOCKING))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
        stream.close()
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    return stream


def read_up_to(stream: BinaryIO, count: int) -> bytes:
    """`stream.read(count)` sets all of `count` aside first, and Windows really commits it."""
    pieces = []
    while count > 0 and (piece := stream.read(min(count, _PIECE_BYTES))):
        pieces.append(piece)
        count -= len(piece)
    return b"".join(pieces)


def read_limited(stream: BinaryIO, limit: int = SMALL_FILE_BYTES) -> bytes:
    data = read_up_to(stream, limit + 1)
    if len(data) > limit:
        raise TooLargeError(f"larger than the limit of {limit // MIB} MiB")
    return data


def read_small(path: str | Path, limit: int = SMALL_FILE_BYTES) -> bytes:
    """The whole file. Raises OSError or TooLargeError."""
    with open_regular(path) as stream:
        return read_limited(stream, limit)


def absolute(path: str | Path, base: str | Path = "") -> str:
    """A path as typed, with `~` expanded and links left unresolved."""
    # JSON can spell characters that no file name holds, and the system raises on them.
    name = re.sub("[\0\ud800-\udc7f\udd00-\udfff]", "\ufffd", str(path))
    return os.path.abspath(os.path.join(base, os.path.expanduser(name)))


def is_within(path: str | Path, folder: str | Path) -> bool:
    return Path(path).is_relative_to(folder)


def upwards(folder: str | Path) -> tuple[Path, ...]:
    """The folder, and then each of its parents."""
    return (Path(folder), *Path(folder).parents)


def names_in(folder: str | Path) -> list[str]:
    """In no order. A folder that cannot be listed is as good as empty."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def is_same_place(path: str, other: str) -> bool:
    """Whatever the letter case, where the file system ignores it, and through links."""
    try:
        return os.path.normcase(path) == os.path.normcase(other) or os.path.samefile(path, other)
    except (OSError, ValueError):
        return False


def real_path(path: str) -> str:
    """As Node resolves links: on Windows the letter case stays as it was typed."""
    real = os.path.realpath(path)
    return path if os.path.normcase(real) == os.path.normcase(path) else real


def path_of_url(url: str) -> str:
    """The path in a `file:///` URL."""
    path = unquote(urlsplit(url).path)
    return re.sub(r"^/(?=[A-Za-z]:)", "", path) if sys.platform == "win32" else path


def relative(path: str, base: str) -> str:
    """As for Node, a path on another drive stays absolute."""
    try:
        return os.path.relpath(path, base)
    except ValueError:
        return path


def text_or_empty(path: str | Path) -> str:
    """For files that only add detail, where one that cannot be read is as good as absent."""
    try:
        return read_small(path).decode(errors="replace")
    except (OSError, ValueError, TooLargeError):
        return ""
