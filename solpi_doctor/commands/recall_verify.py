"""`recall-verify`: are archived objects intact?"""

import glob
import os
from collections.abc import Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.inputs import NO_SESSION
from solpi_doctor.checks.archive.objects import Asked
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import ARCHIVE
from solpi_doctor.checks.sessions.session_files import NoSession, no_session
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import Locations, locate
from solpi_doctor.pi.sessions.store import (
    find_sessions,
    pasted_id,
    project_folder_name,
    session_at,
    sessions_folder,
)
from solpi_doctor.pi.target import Target
from solpi_doctor.report.archive import ArchivedObject, RecallVerifyReport, totals_of
from solpi_doctor.solpi.archive.facts import ArchiveFacts, Problem
from solpi_doctor.solpi.archive.gather import gather_archive
from solpi_doctor.solpi.archive.object_copies import PackedCopies
from solpi_doctor.solpi.archive.selection import Selection
from solpi_doctor.solpi.archive.sources import (
    ArchiveSource,
    roots_without_logs,
    sources_of,
    sources_under,
)
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute
from solpi_doctor.system.parallel import Progress
from solpi_doctor.system.text import counted

__all__ = ["recall_verify"]


class _Scope(NamedTuple):
    sources: Sequence[ArchiveSource]
    where: str
    obstacles: Sequence[Problem] = ()
    no_session: Finding | None = None


def recall_verify(
    target: Target,
    ids: Sequence[str] = (),
    *,
    session: str | None = None,
    all_projects: bool = False,
    root: str | None = None,
    require_sidecar: bool = False,
    progress: Progress | None = None,
    list_verified: bool = True,
    every_copy: PackedCopies | None = None,
) -> RecallVerifyReport:
    """Verify every copy of the objects with these ids; with no ids, every object in scope.

    Without `list_verified`, a large archive's sound objects are in `totals` alone, to save memory.
    `every_copy` is given them all the same.
    """
    # Under --require-sidecar a verified object can still be at fault.
    list_sound = list_verified or require_sidecar or bool(ids)
    facts, asked = find_and_verify(
        target, ids, session, all_projects, root, require_sidecar, progress, list_sound, every_copy
    )
    return RecallVerifyReport(
        findings=tuple(diagnose(facts, asked, command_target(target, root), policy=ARCHIVE)),
        scope="ids" if ids else "all",
        sessions_searched=len(facts.sessions),
        totals=totals_of(facts),
        objects=tuple(map(ArchivedObject.of, facts.objects)),
    )


def find_and_verify(
    target: Target,
    ids: Sequence[str],
    session: str | None,
    all_projects: bool,
    root: str | None,
    require_sidecar: bool = False,
    progress: Progress | None = None,
    list_sound: bool = True,
    every_copy: PackedCopies | None = None,
) -> tuple[ArchiveFacts, Asked]:
    selection = Selection(ids) if ids else None
    if root is None:
        scope = _sessions(locate(target), session, all_projects)
    elif all_projects or not root:
        raise UsageError("--root needs a folder, and cannot go with --all-projects.")
    else:
        scope = _folder(absolute(root), session)
    facts = gather_archive(
        scope.sources,
        selection,
        obstacles=scope.obstacles,
        progress=progress,
        list_sound=list_sound,
        every_copy=every_copy,
    )
    return facts, Asked(scope.where, require_sidecar, scope.no_session)


def command_target(target: Target, root: str | None) -> CommandTarget:
    """A folder that was named with --root belongs to no install."""
    return CommandTarget(None if root else locate(target))


def _sessions(locations: Locations, session: str | None, all_projects: bool) -> _Scope:
    logs = find_sessions(locations, session, all_projects=all_projects)
    folders = _session_dirs(locations, all_projects) if session is None else []
    sources = [source for log in logs for source in sources_of(log, locations.agent_dir)]
    orphans, obstacles = roots_without_logs(folders, sources)
    sources += orphans
    if not sources and not obstacles:
        missing = no_session(NoSession(locations, session, all_projects))
        return _Scope((), sessions_folder(locations), no_session=missing)
    if session is not None:
        return _Scope(sources, f"session {logs[0].id}")
    whose = "all projects" if all_projects else "this project"
    return _Scope(sources, f"the {counted(len(sources), 'session')} of {whose}", obstacles)


def _session_dirs(locations: Locations, all_projects: bool) -> list[str]:
    folder = sessions_folder(locations)
    if all_projects:
        return [folder, *sorted(glob.glob(os.path.join(glob.escape(folder), "*")))]
    return [folder, os.path.join(folder, project_folder_name(locations.project))]


def _folder(top: str, session: str | None) -> _Scope:
    sources, obstacles = sources_under(top)
    if session is None:
        return _Scope(sources, top, obstacles)
    log = session_at(absolute(session)) if os.path.isfile(absolute(session)) else None
    prefix = pasted_id(log.id if log else session)
    chosen = [
        source._replace(log=log.path) if log else source
        for source in sources
        if source.session and source.session.lower().startswith(prefix)
    ]
    where = f"session {prefix} in {top}"
    if chosen or obstacles:
        return _Scope(chosen, where, obstacles)
    absent = NO_SESSION.finding(
        session,
        f"There is no {where}.",
        "Check the id, or leave --session out.",
        severity="error",
        about="sessions",
    )
    return _Scope((), where, no_session=absent)
