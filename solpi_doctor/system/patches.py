"""Unified diffs that `patch -p1 -d /` applies, and `-R` undoes."""

import difflib
import io
import os
from pathlib import PurePath

from solpi_doctor.system.signals import uninterrupted


def unified_diff(path: str, old: bytes | None, new: bytes) -> bytes:
    """`old` is None for a file that does not exist. `path` must not be a link: patch refuses."""
    name = PurePath(path).relative_to(PurePath(path).anchor).as_posix()
    lines = difflib.diff_bytes(
        difflib.unified_diff,
        io.BytesIO(old or b"").readlines(),
        io.BytesIO(new).readlines(),
        b"/dev/null" if old is None else _file_name(f"a/{name}"),
        _file_name(f"b/{name}"),
    )
    unended = b"\n\\ No newline at end of file\n"
    return b"".join(line if line.endswith(b"\n") else line + unended for line in lines)


def write_private(path: str, data: bytes) -> None:
    """Raises OSError, also when `path` exists, and then leaves no file of its own."""
    with uninterrupted():
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
        try:
            with open(descriptor, "wb") as file:
                file.write(data)
        except OSError:
            os.unlink(path)
            raise


def _file_name(name: str) -> bytes:
    """A tab ends a name with spaces for every patch program. Only GNU's and git read quotes."""
    data = os.fsencode(name)
    if name.isprintable():
        return data + b"\t" if " " in name else data
    return b'"' + b"".join(b"\\%03o" % byte for byte in data) + b'"'
