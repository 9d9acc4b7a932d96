"""`evidence`: a session's archived objects, their integrity, and an export of them."""

import os
from collections.abc import Sequence

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.archive import EXPORT_FAILED
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import ARCHIVE
from solpi_doctor.checks.sessions.session_files import NoSession
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import locate
from solpi_doctor.pi.sessions.store import find_sessions
from solpi_doctor.pi.target import Target
from solpi_doctor.report.archive import ArchivedObject, EvidenceReport, Export, totals_of
from solpi_doctor.solpi.archive.export import export
from solpi_doctor.solpi.archive.facts import ArchiveFacts, ObjectFacts
from solpi_doctor.solpi.archive.gather import gather_evidence
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute

__all__ = ["evidence"]


def evidence(
    target: Target,
    *,
    session: str | None = None,
    all_projects: bool = False,
    limit: int | None = None,
    export_to: str | None = None,
) -> EvidenceReport:
    """The objects of the latest session, or of `session`."""
    folder = None if export_to is None else absolute(export_to)
    if folder and os.path.lexists(folder):
        raise UsageError(f"{folder} exists. --export takes a new folder, and never overwrites.")
    locations = locate(target)
    logs = find_sessions(locations, session, all_projects=all_projects)
    facts = gather_evidence(logs[0], locations.agent_dir) if logs else ArchiveFacts()
    absent = None if logs else NoSession(locations, session, all_projects)
    outcome = _export(facts.newest_first()[:limit], folder) if folder else None
    return evidence_report(
        facts, CommandTarget(locations), limit=limit, absent=absent, exported=outcome
    )


def evidence_report(
    facts: ArchiveFacts,
    install: CommandTarget | None = None,
    *,
    limit: int | None = None,
    absent: NoSession | None = None,
    exported: Export | Finding | None = None,
) -> EvidenceReport:
    """Opens no file. The findings cover every object, whatever the `limit`."""
    return EvidenceReport(
        findings=tuple(diagnose(facts, absent, exported, install, policy=ARCHIVE)),
        session=next(iter(facts.sessions), None),
        total=facts.total,
        totals=totals_of(facts),
        objects=tuple(map(ArchivedObject.of, facts.newest_first()[:limit])),
        export=exported if isinstance(exported, Export) else None,
    )


def _export(objects: Sequence[ObjectFacts], folder: str) -> Export | Finding:
    verified = [copy for copy in objects if copy.integrity == "verified"]
    if not verified:
        fix = "Choose a session with intact evidence, with `--session`."
        return EXPORT_FAILED.finding("export", "There is no verified object to export.", fix)
    try:
        copied = export(verified, folder)
    except OSError as error:
        cause = f"{error.filename or folder}: {(error.strerror or str(error)).lower()}"
        return EXPORT_FAILED.finding("export", f"Nothing was exported. {cause}.")
    left_out = tuple(copy.id for copy in objects if copy.integrity != "verified")
    return Export(path=folder, objects=copied, left_out=left_out)
