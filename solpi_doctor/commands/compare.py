"""`compare`: what differs between two bundles, or a bundle and this machine, and what broke."""

from collections.abc import Sequence

from solpi_doctor.bundle.facts import StoredBundle
from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.bundle.writing import shareable
from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.diagnosis import Diagnosis, is_failed_check
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.checks.policies import for_doctor
from solpi_doctor.commands.bundle import diagnosis_of, gather_bundle
from solpi_doctor.comparing.comparison import Diagnosed, came, suspects, went
from solpi_doctor.comparing.differences import differences, is_known
from solpi_doctor.pi.target import Target
from solpi_doctor.report.compare import ComparedSide, CompareReport, InstallDifference

__all__ = ["compare", "compare_bundles"]

_MOST_SUSPECTS = 4


def compare(
    target: Target, before: str, session: str | None = None, all_projects: bool = False
) -> CompareReport:
    """A bundle against this machine. Runs the user's extensions, unless `target.static`."""
    earlier = read_bundle(before, target.with_solpi)
    # Redacted as BEFORE was, or else every path below home would differ.
    here = StoredBundle.model_validate(shareable(gather_bundle(target, session, all_projects)))
    return compare_report(earlier, here, before, None)


def compare_bundles(before: str, after: str, *, with_solpi: bool | None = None) -> CompareReport:
    old, new = read_bundle(before, with_solpi), read_bundle(after, with_solpi)
    return compare_report(old, new, before, after)


def compare_report(
    before: StoredBundle, after: StoredBundle, before_path: str, after_path: str | None
) -> CompareReport:
    """Reads nothing."""
    if after.install.with_solpi is None:
        # A SoL-Pi that has gone without a trace is what broke.
        is_missed = before.install.expects_solpi and not after.install.expects_solpi
        with_solpi = True if is_missed else before.install.with_solpi
        after = after.but(install=after.install.but(with_solpi=with_solpi))
    then, now = _diagnosis(before), _diagnosis(after)
    old, new = Diagnosed(before.install, then.findings), Diagnosed(after.install, now.findings)
    arrived = came(old, new)
    # A check that failed on either side leaves the comparison in doubt.
    failed = [
        finding
        for finding in (*old.findings, *new.findings)
        if is_failed_check(finding) and finding not in arrived
    ]
    lost_its_pi = before.install.probe.outcome == "answered" and not is_verified(after.install)
    knows_less = lost_its_pi or after.format_version < before.format_version
    of_install = for_doctor(before.install).subjects
    old_side, new_side = _side(before, before_path, then), _side(after, after_path, now)
    # What went wrong in one session is not put right by another.
    lost_its_session = new_side.session is None or old_side.session not in (None, new_side.session)
    out_of_sight = [
        finding
        for finding, maker in then.made_by.items()
        if not now.has_tried(finding, then)
        or (knows_less if maker.subject in of_install else lost_its_session)
    ]
    missing = went(old, new)
    rows = differences(before.install, after.install)
    known = [row for row in rows if is_known(row)]
    behind = {finding.id: suspects(after.install, finding, known) for finding in arrived}
    return CompareReport(
        findings=(*(_with_suspects(found, behind[found.id]) for found in arrived), *failed[:1]),
        before=old_side,
        after=new_side,
        gone=tuple(finding for finding in missing if finding not in out_of_sight),
        unconfirmed=tuple(finding for finding in missing if finding in out_of_sight),
        unchanged=tuple(finding for finding in new.findings if finding not in arrived),
        differences=tuple(_explaining(row, behind) for row in known),
        unknown=tuple(row for row in rows if not is_known(row)),
    )


def _diagnosis(bundle: StoredBundle) -> Diagnosis:
    """That there is no session is no fault here, unless one was asked for."""
    facts = bundle.session
    return diagnosis_of(bundle, with_session=bool(facts.activity or facts.asked_for))


def _side(bundle: StoredBundle, path: str | None, diagnosis: Diagnosis) -> ComparedSide:
    activity = bundle.session.activity
    return ComparedSide(
        bundle=path,
        created=bundle.created,
        project=bundle.install.locations.project,
        session=activity.session.id if activity else None,
        format_version=bundle.format_version,
        verified=is_verified(bundle.install),
        not_tried=diagnosis.not_tried,
    )


def _with_suspects(finding: Finding, rows: Sequence[InstallDifference]) -> Finding:
    rows = [row for row in rows if row.topic != "mechanism"]
    if not rows or finding.severity == "info":
        return finding
    told = [f"{row.topic} {row.name} ({row.as_arrow()})" for row in rows[:_MOST_SUSPECTS]]
    if len(rows) > len(told):
        told.append(f"and {len(rows) - len(told)} more")
    message = f"{finding.message} Changed with it: {'; '.join(told)}."
    return finding.but(message=message)


def _explaining(
    row: InstallDifference, behind: dict[str, list[InstallDifference]]
) -> InstallDifference:
    ids = tuple(finding_id for finding_id, rows in behind.items() if row in rows)
    return row.but(explains=ids)
