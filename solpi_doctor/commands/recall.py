"""`recall`: the page that `obs_recall` would return, from an object that has not failed."""

from dataclasses import replace

from solpi_doctor.checks.archive.objects import OtherCopies
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import ARCHIVE
from solpi_doctor.commands.recall_verify import command_target, find_and_verify
from solpi_doctor.pi.target import Target
from solpi_doctor.report.archive import ArchivedObject, RecallReport
from solpi_doctor.solpi.archive.facts import ObjectFacts, problem_of
from solpi_doctor.solpi.archive.page import read_page
from solpi_doctor.system.errors import UsageError

__all__ = ["recall"]


def recall(
    target: Target,
    object_id: str,
    *,
    offset: int = 0,
    session: str | None = None,
    all_projects: bool = False,
    root: str | None = None,
) -> RecallReport:
    """Raises UsageError for an offset outside the object."""
    facts, asked = find_and_verify(target, [object_id], session, all_projects, root)
    install = command_target(target, root)
    chosen = _best_copy(facts.objects)
    if chosen is None:
        failed = next((copy for copy in facts.objects if copy.integrity == "failed"), None)
        findings = tuple(diagnose(facts, asked, install, policy=ARCHIVE))
        return RecallReport(findings=findings, object=ArchivedObject.of(failed) if failed else None)
    if not 0 <= offset <= (chosen.bytes or 0):
        raise UsageError(f"Offset {offset} is outside the object, which has {chosen.bytes} bytes.")
    try:
        page = read_page(chosen, offset)
    except OSError as error:
        page, chosen = None, replace(chosen, problem=problem_of(error, chosen.path))
    others = OtherCopies(tuple(copy for copy in facts.objects if copy.integrity == "failed"))
    return RecallReport(
        findings=tuple(diagnose(facts.but(objects=(chosen,)), others, install, policy=ARCHIVE)),
        object=ArchivedObject.of(chosen),
        page=page,
    )


def _best_copy(copies: tuple[ObjectFacts, ...]) -> ObjectFacts | None:
    """A verified copy. An unverified one will do only if no copy has failed."""
    verdicts = [copy.integrity for copy in copies]
    if "verified" in verdicts:
        return copies[verdicts.index("verified")]
    return None if "failed" in verdicts else next(iter(copies), None)
