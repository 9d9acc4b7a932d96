"""Finding the folders that hold objects, each with the log that knows about them."""

import glob
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from solpi_doctor.pi.sessions.store import SessionFile, project_folder_name, session_at
from solpi_doctor.solpi.archive.facts import Problem, problem_of
from solpi_doctor.solpi.archive.listing import ARCHIVE_FILE
from solpi_doctor.solpi.storage import (
    LEDGER,
    OBSERVATION_PACK,
    REDUCER,
    STORE,
    StorePath,
    session_root,
)


class ArchiveSource(NamedTuple):
    """A session's root; or, with no `session`, one folder of loose objects.

    `root` is None for a session whose id cannot name a folder. `within` narrows it to one part.
    A session can have a second root, away from its log: see `sources_of`.
    """

    root: StorePath | None
    session: str | None = None
    log: str | None = None
    within: str | None = None
    second_root: StorePath | None = None
    is_second_root: bool = False


def _source_of(log: SessionFile) -> ArchiveSource:
    return ArchiveSource(session_root(log.path, log.id), log.id, log.path)


def sources_of(log: SessionFile, agent_dir: str | None) -> list[ArchiveSource]:
    """Pi 1.10, told to resume a file, puts the root in the project's folder, not by the log."""
    source = _source_of(log)
    if not (agent_dir and log.cwd and source.root):
        return [source]
    folder = os.path.join(agent_dir, "sessions", project_folder_name(log.cwd))
    second = source.root._replace(trusted=folder)
    if second == source.root or not os.path.lexists(second.path):
        return [source]
    if any(other.session == log.id for other in _logs_in(folder)):
        return [source]
    return [source._replace(second_root=second), source._replace(root=second, is_second_root=True)]


def roots_of(log: SessionFile, agent_dir: str | None) -> list[StorePath]:
    return [source.root for source in sources_of(log, agent_dir) if source.root]


def roots_without_logs(
    session_dirs: Iterable[str], known: Iterable[ArchiveSource]
) -> tuple[list[ArchiveSource], list[Problem]]:
    """What deleted sessions left behind, and the folders that could not be searched."""
    found, obstacles = [], []
    taken = {source.root.path for source in known if source.root}
    for folder in filter(os.path.isdir, session_dirs):
        store = os.path.join(folder, STORE)
        try:
            names = set(os.listdir(store)) if STORE in os.listdir(folder) else set()
        except OSError as error:
            obstacles.append(
                Problem("link", store) if os.path.islink(store) else problem_of(error, store)
            )
            continue
        names = {name for name in names if os.path.join(store, name) not in taken}
        names -= {source.session for source in _logs_in(folder)} if names else set()
        paths = (os.path.join(store, name) for name in sorted(names))
        found += [_session_source(path) for path in paths if os.path.isdir(path)]
    return found, obstacles


def root_of_ancestor(root: StorePath, session: str) -> StorePath:
    """The root of a session that this one was forked from, perhaps in another project."""
    beside = StorePath(root.trusted, (*root.names[:-1], session))
    if not os.path.lexists(beside.path) and os.path.basename(root.trusted).startswith("--"):
        projects = glob.escape(os.path.dirname(root.trusted))
        for path in sorted(glob.glob(os.path.join(projects, "--*--", STORE, session))):
            return StorePath(str(Path(path).parents[1]), (STORE, session))
    return beside


def sources_under(top: str) -> tuple[list[ArchiveSource], list[Problem]]:
    """Everything at any depth in `top`, and the folders that could not be searched."""
    inner = next(filter(_is_mechanism, [top, *map(str, Path(top).parents)][:3]), None)
    if inner and os.path.lexists(top):
        found, obstacles = [_session_source(os.path.dirname(inner))._replace(within=top)], []
    else:
        walk = _Walk(top)
        found, obstacles = list(walk), walk.obstacles
    if os.path.basename(top) == STORE:
        found += _logs_in(os.path.dirname(top))
    return _with_logs(found), obstacles


class _Walk:
    """Only names are read here. Links are followed, because above `sol-pi` they are normal; any
    that is not allowed is refused when a source is opened."""

    def __init__(self, top: str) -> None:
        self.obstacles: list[Problem] = []
        self._waiting = [StorePath(top)]
        self._linked: list[StorePath] = []
        self._visited: set[tuple[int, int]] = set()

    def __iter__(self) -> Iterator[ArchiveSource]:
        # Links go last, so that a folder with two names is known by its real one.
        while self._waiting or self._linked:
            folder_path = (self._waiting or self._linked).pop()
            try:
                yield from self._visit(folder_path)
            except OSError as error:
                self.obstacles.append(problem_of(error, folder_path.path))

    def _visit(self, folder_path: StorePath) -> Iterator[ArchiveSource]:
        path = Path(folder_path.path)
        if path.name == STORE and path.is_symlink():
            yield ArchiveSource(StorePath(str(path.parent), (STORE,)))
            return
        if path.parent.name == STORE and path.is_symlink():
            yield _session_source(folder_path.path)
            return
        status = path.stat()
        if (status.st_dev, status.st_ino) in self._visited:
            return
        self._visited.add((status.st_dev, status.st_ino))
        with os.scandir(path) as scan:
            entries = sorted(scan, key=lambda entry: entry.name, reverse=True)
        if any(_is_mechanism(entry.path) for entry in entries):
            yield _session_source(folder_path.path, folder_path)
            return
        if any(ARCHIVE_FILE.fullmatch(entry.name) for entry in entries):
            yield ArchiveSource(folder_path)
        yield from _logs_among(entry.path for entry in entries)
        for entry in entries:
            if ARCHIVE_FILE.fullmatch(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                self._waiting.append(folder_path.below(entry.name))
            elif entry.is_symlink() and (os.path.isdir(entry) or STORE in (entry.name, path.name)):
                self._linked.append(folder_path.below(entry.name))


def _session_source(path: str, reached: StorePath | None = None) -> ArchiveSource:
    parent, session = os.path.split(path)
    if os.path.basename(parent) == STORE:
        return ArchiveSource(StorePath(os.path.dirname(parent), (STORE, session)), session)
    return ArchiveSource(reached or StorePath(path), session)


def _with_logs(found: list[ArchiveSource]) -> list[ArchiveSource]:
    """One source for each root and log, also where the log lies above the folder searched."""
    with_log = [source for source in found if source.log]
    covered = {source.root for source in with_log}
    rest = [source for source in found if not source.log and source.root not in covered]
    folders = {source.root.trusted for source in rest if source.root and source.session}
    logs = {source.root: source.log for folder in folders for source in _logs_in(folder)}
    return with_log + [source._replace(log=logs.get(source.root)) for source in rest]


def _logs_in(folder: str) -> list[ArchiveSource]:
    with suppress(OSError):
        return list(_logs_among(os.path.join(folder, name) for name in os.listdir(folder)))
    return []


def _logs_among(paths: Iterable[str]) -> Iterator[ArchiveSource]:
    for log in (session_at(path) for path in paths if path.lower().endswith(".jsonl")):
        # With a damaged header, only a name as Pi gives it marks a file as a log.
        if log.has_header or log.id != Path(log.path).stem:
            yield _source_of(log)


def _is_mechanism(path: str) -> bool:
    """The name alone is not enough: SoL-Pi's own source has such folders too."""
    return os.path.basename(path) in (OBSERVATION_PACK, REDUCER) and (
        os.path.islink(path)
        or any(os.path.lexists(os.path.join(path, name)) for name in ("objects", LEDGER[-1]))
    )
