"""Finding session logs."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.entry_fields import count_at, string_at, time_of
from solpi_doctor.pi.sessions.log import Entry, parse_entry
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute, is_same_place, open_regular
from solpi_doctor.system.limits import SMALL_FILE_BYTES, TooLargeError
from solpi_doctor.system.model import Frozen

KNOWN_VERSION = 3

_PI_FILE_NAME = re.compile(r"\d{4}-\d\d-\d\dT[\d-]+Z_(.+)\.jsonl")
_TAIL_BYTES = 64 * 1024
_LISTED_IDS = 5


class SessionFile(Frozen):
    """A log and its header. With no header, `id` comes from the file's name and `cwd` is None.

    `id`, `cwd` and `parent` are the log's own words: check them before use in a path.
    """

    path: str
    id: str
    cwd: str | None = None
    parent: str | None = None
    started: str | None = None
    updated: str | None = None
    has_header: bool = True
    version: int = KNOWN_VERSION


def find_sessions(
    locations: Locations, session: str | None = None, *, all_projects: bool = False
) -> tuple[SessionFile, ...]:
    """The sessions in scope, last active first; or the one that `session` names, if it exists.

    Raises UsageError when `session` is a prefix of several ids.
    """
    if session is not None:
        return _named(locations, session, all_projects)
    found = (
        _session_file(path, header)
        for path, header in _logs(sessions_folder(locations))
        if all_projects or _belongs(path, header, locations)
    )
    newest_first = sorted(found, key=lambda log: (log.updated or "", log.path), reverse=True)
    return tuple(newest_first)


def sessions_folder(locations: Locations) -> str:
    return locations.session_dir_override or os.path.join(locations.agent_dir, "sessions")


def project_folder_name(project: str) -> str:
    """Pi's name for the folder of a project's sessions. Two projects can share one."""
    return "--" + re.sub(r"[/\\:]", "-", re.sub(r"^[/\\]", "", project)) + "--"


def session_at(path: str) -> SessionFile:
    return _session_file(path, _header(path))


def is_in_scope(path: str, locations: Locations, all_projects: bool) -> bool:
    """Whether `find_sessions` would list this file of the sessions folder."""
    header = _header(path)
    return _is_log(path, header) and (all_projects or _belongs(path, header, locations))


def pasted_id(text: str) -> str:
    """An id without the quotes, spaces and capitals that it may be pasted with."""
    return text.strip().strip("\"'`\u2018\u2019\u201c\u201d").strip().lower()


def refuse_several(prefix: str, matches: list[str], plural: str) -> None:
    """Raises UsageError unless the prefix begins one id at most."""
    if len(matches) > 1:
        listed = ", ".join(matches[:_LISTED_IDS]) + (", ..." if len(matches) > _LISTED_IDS else "")
        raise UsageError(f"{prefix!r} begins {len(matches):,} {plural}: {listed}")


def _named(locations: Locations, session: str, all_projects: bool) -> tuple[SessionFile, ...]:
    prefix = pasted_id(session)
    if not prefix:
        raise UsageError("--session needs a session's id or the path of its log.")
    for path in map(absolute, (session, session.strip("\"' "))):
        if os.path.isdir(path) and os.path.dirname(session):
            raise UsageError(f"--session takes a log, not a folder. Use --session-dir {session}")
        if os.path.lexists(path) and not os.path.isdir(path):
            return (session_at(path),)
    if os.path.dirname(session):
        return ()
    sessions = find_sessions(locations, all_projects=all_projects)
    matches = [log for log in sessions if prefix in (log.id.lower(), _file_name(log))] or [
        log for log in sessions if log.id.lower().startswith(prefix)
    ]
    refuse_several(session, sorted({log.id for log in matches}), "session ids")
    return tuple(matches[:1])


def _file_name(log: SessionFile) -> str:
    return os.path.basename(log.path).lower()


def _logs(folder: str, *, descend: bool = True) -> Iterator[tuple[str, Entry | None]]:
    """Pi keeps logs in the folder itself, or in one folder per project."""
    with suppress(OSError), os.scandir(folder) as children:
        for child in children:
            if child.name.lower().endswith(".jsonl"):
                header = _header(child.path)
                if _is_log(child.path, header):
                    yield child.path, header
            elif descend and child.name != "sol-pi":
                yield from _logs(child.path, descend=False)


def _is_log(path: str, header: Entry | None) -> bool:
    return bool(header or _PI_FILE_NAME.fullmatch(os.path.basename(path)))


def _belongs(path: str, header: Entry | None, locations: Locations) -> bool:
    cwd = string_at(header or {}, "cwd")
    if not cwd:
        # Leaving out a log with a damaged header would pass an older session off as the latest.
        own_name = project_folder_name(locations.project)
        folder = os.path.dirname(path)
        own_folder = os.path.join(os.path.dirname(folder), own_name)
        return folder == locations.session_dir_override or is_same_place(folder, own_folder)
    with suppress(ValueError):
        return is_same_place(cwd, locations.project) or os.path.realpath(cwd) == locations.project
    return False


def _session_file(path: str, header: Entry | None) -> SessionFile:
    name = os.path.basename(path)
    named = _PI_FILE_NAME.fullmatch(name)
    fields = header or {"id": named[1] if named else os.path.splitext(name)[0]}
    return SessionFile(
        path=path,
        id=fields["id"],
        cwd=string_at(fields, "cwd") or None,
        parent=string_at(fields, "parentSession") or None,
        started=time_of(fields),
        updated=_last_active(path),
        has_header=header is not None,
        version=count_at(fields, "version"),
    )


def _header(path: str) -> Entry | None:
    """As for Pi, the first line that parses must be the header."""
    with suppress(OSError), open_regular(path) as stream:
        while stream.tell() < SMALL_FILE_BYTES and (line := stream.readline(SMALL_FILE_BYTES)):
            with suppress(ValueError, TooLargeError):
                entry = parse_entry(line)
                return entry if entry.get("type") == "session" and string_at(entry, "id") else None
    return None


def _last_active(path: str) -> str | None:
    """The time of the last entry, which outlives copying; else the file's own."""
    with suppress(OSError), open_regular(path) as stream:
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - _TAIL_BYTES))
        for line in _lines_backwards(stream.read(_TAIL_BYTES)):
            with suppress(ValueError, TooLargeError):
                if time := time_of(parse_entry(line)):
                    return time
    with suppress(OSError, OverflowError, ValueError):
        return f"{datetime.fromtimestamp(os.stat(path).st_mtime, UTC):%Y-%m-%dT%H:%M:%S}.000Z"
    return None


def _lines_backwards(data: bytes) -> Iterator[bytes]:
    end = len(data)
    while end:
        start = data.rfind(b"\n", 0, end - 1) + 1
        yield data[start:end]
        end = start
