"""Unified diffs, under a few lines of shell that apply all of them or none.

`patch` alone applies the hunks that fit and rejects the rest, and GNU's and BSD's differ in the
backups that they leave. So the script compares checksums, lets `patch` work on copies in a private
folder, and only then moves them into place. `patch` and `git apply` skip the script as a preamble.
"""

import difflib
import io
import os
import shlex
import sys
import zlib
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from solpi_doctor.system.signals import uninterrupted

_SCRIPT = """\
# A plan of solpi-doctor's. `sh THIS_FILE` applies all of it or nothing. Add -R to undo it.
each() {
step=$1
%s
}
with() { file=$1 from=$2 to=$3; [ -z "$undo" ] || from=$3 to=$2; "$step"; }
fail() { printf '%%s\\n' "$1" "Nothing was changed." >&2; exit 1; }
state() {
  if [ -h "$1" ]; then echo link; elif [ -e "$1" ]; then cksum <"$1"; else echo absent; fi
}
copy() {
  now=$(state "$file")
  [ "$now" != "$to" ] || fail "$file is already as this would leave it."
  [ "$now" = "$from" ] || fail "$file has changed since the plan. Run solpi-doctor fix-plan again."
  mkdir -p "$work${file%%/*}" && { [ "$from" = absent ] || cp -p "$file" "$work$file"; }
}
prepare() {
  if [ "$to" = absent ]; then [ -w "${file%%/*}" ]; return; fi
  [ "$(state "$work$file")" = "$to" ] && mkdir -p "${file%%/*}" && cp -p "$work$file" "$file.$$"
}
commit() {
  if [ "$to" != absent ]; then mv -f "$file.$$" "$file"; return; fi
  rm -f "$file" && { rmdir -p "${file%%/*}" 2>/dev/null || :; }
}
tidy() { rm -f "$file.$$"; }
case $* in "" | -R) undo=$* ;; *) fail "The only option is -R." ;; esac
work=$(mktemp -d) || fail "There is no temp folder to work in."
trap 'each tidy; rm -rf "$work"' EXIT
trap 'exit 1' HUP INT TERM
each copy || fail "The files cannot be copied."
patch -s -f -p1 -d "$work" $undo <"$0" >/dev/null || fail "patch failed."
each prepare || fail "The new files cannot be written."
trap '' HUP INT TERM
each commit && echo "Done. Restart Pi."
exit
"""
_MIRRORED_BYTES = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


class Rewrite(NamedTuple):
    # Must not be a link: patch refuses.
    path: str
    # None for a file that does not exist.
    old: bytes | None
    new: bytes


def patch_of(rewrites: Sequence[Rewrite]) -> bytes:
    diffs = b"".join(_unified_diff(*rewrite) for rewrite in rewrites)
    if sys.platform == "win32":
        # There `git apply` takes it, which by itself applies all or nothing.
        return diffs
    files = (f"with {_word(path)} '{_state(old)}' '{_state(new)}'" for path, old, new in rewrites)
    return os.fsencode(_SCRIPT % " &&\n".join(files)) + diffs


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


def _unified_diff(path: str, old: bytes | None, new: bytes) -> bytes:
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


def _file_name(name: str) -> bytes:
    """A tab ends a name with spaces for every patch program. Only GNU's and git read quotes."""
    data = os.fsencode(name)
    if name.isprintable():
        return data + b"\t" if " " in name else data
    return f'"{_in_octal(name)}"'.encode()


def _word(path: str) -> str:
    """On one line, or a part of the path could pass for the start of a diff."""
    return shlex.quote(path) if path.isprintable() else f"\"$(printf '{_in_octal(path)}')\""


def _in_octal(name: str) -> str:
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(name))


def _state(data: bytes | None) -> str:
    """What POSIX `cksum` prints. Its CRC is zlib's with the bits mirrored, and takes the length."""
    if data is None:
        return "absent"
    length = len(data).to_bytes((len(data).bit_length() + 7) // 8, "little")
    mirrored = zlib.crc32((data + length).translate(_MIRRORED_BYTES), 0xFFFFFFFF)
    return f"{int(f'{mirrored:032b}'[::-1], 2)} {len(data)}"
