"""A copy of the user's latest session, or of a named one, for Pi to resume on the stage."""

import json
from pathlib import Path
from typing import NamedTuple

from solpi_doctor.history.branch import never_ends
from solpi_doctor.history.steps import read_steps
from solpi_doctor.install.scenes import NO_SESSION_YET
from solpi_doctor.pi.sessions.log import parse_entry
from solpi_doctor.pi.sessions.store import find_sessions
from solpi_doctor.pi.target import HistoryScope
from solpi_doctor.stage.folder import Stage
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import MIB, TooLargeError

# Pi draws all of a session that it resumes, which takes it seconds for a larger one.
LARGEST_RESUMED = 4 * MIB


class NoCopyError(Exception):
    """Its text is a clause that says why."""


class SessionCopy(NamedTuple):
    original: str
    data: bytes

    def put_on(self, stage: Stage) -> Path:
        path = stage.sessions / Path(self.original).name
        path.write_bytes(self.data)
        return path


def copy_of_session(stage: Stage, scope: HistoryScope) -> SessionCopy:
    """The same bytes, but that its header names the stage's project."""
    found = find_sessions(stage.real, scope.session, all_projects=scope.all_projects)
    latest = next(iter(found), None)
    if latest is None:
        raise NoCopyError(NO_SESSION_YET)
    try:
        first_line, newline, rest = read_small(latest.path, LARGEST_RESUMED).partition(b"\n")
        header = parse_entry(first_line)
    except TooLargeError:
        raise NoCopyError(f"the latest session is over {LARGEST_RESUMED // MIB} MiB") from None
    except (OSError, ValueError):
        header = {}
    if header.get("type") != "session":
        raise NoCopyError("the latest session has no header that can be read")
    if never_ends(read_steps(latest)):
        raise NoCopyError("the session's entries run in a circle")
    moved = json.dumps(header | {"cwd": str(stage.project)}).encode()
    return SessionCopy(latest.path, moved + newline + rest)
