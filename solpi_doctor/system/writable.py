"""Whether files could be made in a folder, found out without writing any."""

import os
import shutil
import stat
import sys
from typing import Literal

from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute, upwards
from solpi_doctor.system.model import Frozen

# Less than the first exchange of a session takes.
_LEAST_ROOM = 32 * 1024

Hindrance = Literal["dangling", "file", "closed", "read-only", "full", "unreachable"]


class Unwritable(Frozen):
    folder: str
    # The folder itself, or the part of its path that is at fault.
    at: str
    why: Hindrance


def unwritable(folder: str) -> Unwritable | None:
    """A folder that is absent is fine, if `mkdir -p` could make it."""
    for path in map(str, upwards(folder)):
        try:
            os.lstat(path)
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            continue
        except OSError:
            return Unwritable(folder=folder, at=path, why="unreachable")
        why = _hindrance(path)
        return Unwritable(folder=folder, at=path, why=why) if why else None
    return Unwritable(folder=folder, at=folder, why="unreachable")


def new_file(out: str) -> str:
    """The path for `--out`. Raises UsageError, so call it before the work that fills the file."""
    path = absolute(out)
    folder = os.path.dirname(path)
    if out == "-":
        raise UsageError("--out takes the name of a new file, not standard output.")
    if os.path.lexists(path):
        raise UsageError(f"{path} exists. --out takes a new file, and never overwrites.")
    if not os.path.isdir(folder) or not os.access(folder, os.W_OK | os.X_OK):
        raise UsageError(f"{folder} is not a folder that you can write to.")
    return path


def _hindrance(path: str) -> Hindrance | None:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return "dangling"
    except OSError:
        return "unreachable"
    if not stat.S_ISDIR(mode):
        return "file"
    if sys.platform == "win32":
        return "full" if shutil.disk_usage(path).free < _LEAST_ROOM else None
    disk = os.statvfs(path)
    if disk.f_flag & os.ST_RDONLY:
        return "read-only"
    if not os.access(path, os.W_OK | os.X_OK):
        return "closed"
    # Root may use the reserve. A file system with no fixed size reports totals of 0.
    blocks = disk.f_bfree if os.geteuid() == 0 else disk.f_bavail
    lacks_blocks = disk.f_blocks and blocks * disk.f_frsize < _LEAST_ROOM
    lacks_inodes = disk.f_files and not disk.f_favail
    return "full" if lacks_blocks or lacks_inodes else None
