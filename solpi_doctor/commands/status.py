"""`status`: is each mechanism enabled and reachable, and what did it do?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.aim import Aim
from solpi_doctor.checks.common.command_lines import aim_of
from solpi_doctor.checks.common.isolation import run_check
from solpi_doctor.checks.diagnosis import diagnose_for_listing
from solpi_doctor.checks.sessions.activity import check_activity
from solpi_doctor.checks.sessions.archive import check_objects
from solpi_doctor.checks.sessions.many_sessions import check_earlier
from solpi_doctor.checks.sessions.session_files import no_session
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.examine.examine import examine
from solpi_doctor.examine.reading import read
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.target import Target
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.report.session_summary import SessionSummary, mechanism_counts
from solpi_doctor.report.status import MechanismStatus, StatusReport
from solpi_doctor.solpi.activity.installed_fix import InstalledFix
from solpi_doctor.solpi.activity.session_facts import SessionFacts, gather_session
from solpi_doctor.solpi.archive.facts import ArchiveFacts

__all__ = ["status"]


def status(target: Target, session: str | None = None, all_projects: bool = False) -> StatusReport:
    """Report on `session`, an id or a log's path, or else on the latest one.

    Unless `target.static`, it runs the user's extensions on a stage and verifies the archive.
    """
    facts = gather_status(target, session, all_projects, verify=not target.static)
    return status_report(*facts)


def gather_status(
    target: Target, session: str | None, all_projects: bool, *, verify: bool
) -> tuple[SessionFacts, InstallFacts, ArchiveFacts | None]:
    setup = read(target, needs_project=False)
    locations = setup.locations
    found = gather_session(locations, session, all_projects)
    install = examine(setup)
    if found.activity is None:
        return found, install, None
    activity = InstalledFix(locations, install.loading_copies).confirm(found.activity)
    found = found.but(activity=activity)
    if not verify:
        return found, install, None
    from solpi_doctor.solpi.archive.gather import gather_evidence

    return found, install, gather_evidence(activity.session, locations.agent_dir)


@dataclass(frozen=True)
class InstallGlance:
    """What the modes that are about logs alone need of the install. Its files show it all."""

    locations: Locations
    states: dict[str, Mechanism]
    errors: list[Finding]
    fix: InstalledFix
    aim: Aim


def glance_at_install(target: Target) -> InstallGlance:
    install = examine(read(replace(target, static=True), needs_project=False))
    errors = [found for found in diagnose_for_listing(install) if found.severity == "error"]
    fix = InstalledFix(install.locations, install.loading_copies)
    return InstallGlance(install.locations, _states(install), errors, fix, aim_of(install))


def status_report(
    facts: SessionFacts, install: InstallFacts, archive: ArchiveFacts | None
) -> StatusReport:
    """Reads nothing, so it serves a bundle too."""
    findings, aim = diagnose_for_listing(install), aim_of(install)
    # A log that was sent without its `sol-pi` folder has lost nothing.
    has_ledger = bool(facts.activity and facts.activity.has_archive)
    is_at_hand = archive is not None and (
        has_ledger or any(stored.sha256 for stored in archive.objects)
    )
    if archive and is_at_hand:
        findings += aim.findings(run_check(check_objects, archive))
    report = combined(facts, _states(install), findings, aim)
    return report.but(archive_checked=is_at_hand)


def combined(
    facts: SessionFacts, states: Mapping[str, Mechanism], of_install: Sequence[Finding], aim: Aim
) -> StatusReport:
    activity = facts.activity
    seen = _of_session(facts, states, aim)
    # What the log shows needs no prediction beside it.
    shown = {found.code for found in seen if found.severity != "info"}
    kept = (found for found in of_install if found.basis == "observed" or found.code not in shown)
    ran = activity.ran() if activity else {}
    counts = mechanism_counts(activity) if activity else {}
    return StatusReport(
        findings=(*kept, *seen),
        session=SessionSummary.of(activity) if activity else None,
        mechanisms={
            key: MechanismStatus.of(state, ran.get(key), counts.get(key, {}))
            for key, state in states.items()
        },
    )


def session_findings(facts: SessionFacts, install: InstallFacts) -> list[Finding]:
    """The part of `status` that comes from the log."""
    return _of_session(facts, _states(install), aim_of(install))


def _of_session(facts: SessionFacts, states: Mapping[str, Mechanism], aim: Aim) -> list[Finding]:
    if facts.activity is None:
        return [no_session(facts.locations, facts.asked_for, facts.all_projects)]
    enabled = {key: state.enabled for key, state in states.items()}
    findings = run_check(check_activity, facts.activity, enabled)
    findings += run_check(check_earlier, facts.activity, facts.earlier)
    return aim.findings(findings)


def _states(install: InstallFacts) -> dict[str, Mechanism]:
    """A machine without SoL-Pi says nothing of the one that wrote the log, but for its config."""
    states = mechanisms_of(install)
    if install.solpi:
        return states
    has_config = install.config_file is not None
    return {
        key: Mechanism(enabled=state.enabled if has_config else None)
        for key, state in states.items()
    }
