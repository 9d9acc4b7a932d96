"""Reading files that may be huge, missing or not files at all."""

import errno
import os
import re
import stat
from pathlib import Path
from typing import BinaryIO

from solpi_doctor.system.limits import MIB, SMALL_FILE_BYTES, TooLargeError

# Without it, opening a FIFO waits for a writer. Windows has neither the flag nor FIFOs.
NON_BLOCKING: int = getattr(os, "O_NONBLOCK", 0)


def open_regular(path: str | Path) -> BinaryIO:
    """Open a regular file, following links. Raises OSError for anything else."""
    stream = open(path, "rb", opener=lambda name, flags: os.open(name, flags | NON_BLOCKING))  # noqa: SIM115
    if not stat.S_ISREG(os.fstat(stream.fileno()).st_mode):
        stream.close()
        raise OSError(errno.EINVAL, "Not a regular file", str(path))
    return stream


def read_limited(stream: BinaryIO, limit: int = SMALL_FILE_BYTES) -> bytes:
    data = stream.read(limit + 1)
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


def text_or_empty(path: str | Path) -> str:
    """For files that only add detail, where one that cannot be read is as good as absent."""
    try:
        return read_small(path).decode(errors="replace")
    except (OSError, ValueError, TooLargeError):
        return ""
