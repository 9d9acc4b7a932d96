"""What SoL-Pi leaves behind where Pi's settings no longer lead to it."""

import glob
import os
import re
import time
from contextlib import suppress

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.store import project_folder_name, sessions_folder
from solpi_doctor.solpi.storage import STORE
from solpi_doctor.system.files import names_in, open_regular

_NAME = "[Ss][Oo][Ll]-[Pp][Ii]"
_FETCHED = (f"git/*/*/{_NAME}", f"npm/node_modules/{_NAME}", f"npm/node_modules/@*/{_NAME}")
# A log that only talks about SoL-Pi has these quotes escaped.
_IN_A_LOG = re.compile(rb'"customType": ?"sol-pi-|[{,] ?"then_run": ?[{"]')
_RECENT_SECONDS = 7 * 24 * 3600
_MOST_LOGS = 5
_TAIL_BYTES = 256 * 1024


def has_traces(locations: Locations) -> bool:
    """A copy that Pi once fetched, or a session of the last week in which SoL-Pi ran."""
    bases = (locations.agent_dir, locations.project_dir)
    if any(glob.glob(pattern, root_dir=base) for base in bases for pattern in _FETCHED):
        return True
    folder = locations.session_dir_override or os.path.join(
        sessions_folder(locations), project_folder_name(locations.project)
    )
    if _is_recent(os.path.join(folder, STORE)):
        return True
    # A log's name begins with its time.
    names = sorted(name for name in names_in(folder) if name.endswith(".jsonl"))
    logs = (os.path.join(folder, name) for name in names[-_MOST_LOGS:])
    return any(map(_shows_solpi, filter(_is_recent, logs)))


def _is_recent(path: str) -> bool:
    with suppress(OSError):
        return time.time() - os.stat(path).st_mtime < _RECENT_SECONDS
    return False


def _shows_solpi(log: str) -> bool:
    with suppress(OSError), open_regular(log) as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TAIL_BYTES))
        return _IN_A_LOG.search(stream.read(_TAIL_BYTES)) is not None
    return False
