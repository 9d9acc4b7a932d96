"""`status`: is each mechanism enabled and reachable, and what did it do?"""

from collections.abc import Iterable

from solpi_doctor.checks.activity import Answers, check_activity
from solpi_doctor.checks.session_files import no_session
from solpi_doctor.pi.locations import Locations, locate
from solpi_doctor.pi.session_store import find_sessions
from solpi_doctor.pi.target import Target
from solpi_doctor.report.finding import Finding
from solpi_doctor.report.session_summary import SessionSummary, mechanism_counts
from solpi_doctor.report.status import MechanismStatus, StatusReport
from solpi_doctor.solpi.activity.summary import SessionActivity, read_activity
from solpi_doctor.solpi.config import MECHANISMS
from solpi_doctor.system.model import Frozen


class SessionFacts(Frozen):
    """Where a session was looked for, and what it showed if there was one."""

    locations: Locations
    asked_for: str | None = None
    all_projects: bool = False
    activity: SessionActivity | None = None


def status(target: Target, session: str | None = None, all_projects: bool = False) -> StatusReport:
    """Report on `session`, an id or a log's path, or else on the latest one."""
    return status_report(gather_session(locate(target), session, all_projects))


def gather_session(
    locations: Locations, session: str | None = None, all_projects: bool = False
) -> SessionFacts:
    found = find_sessions(locations, session, all_projects=all_projects)
    activity = read_activity(found[0]) if found else None
    return SessionFacts(
        locations=locations, asked_for=session, all_projects=all_projects, activity=activity
    )


def status_report(
    facts: SessionFacts,
    *,
    enabled: Answers | None = None,
    reachable: Answers | None = None,
    findings: Iterable[Finding] = (),
) -> StatusReport:
    """Reads nothing. `enabled`, `reachable` and `findings` are what is known of the install."""
    activity = facts.activity
    if activity:
        found = check_activity(activity, enabled)
    else:
        found = [no_session(facts.locations, facts.asked_for, facts.all_projects)]
    ran = activity.ran() if activity else {}
    counts = mechanism_counts(activity) if activity else {}
    mechanisms = {
        key: MechanismStatus(
            enabled=(enabled or {}).get(key),
            reachable=(reachable or {}).get(key),
            ran=ran.get(key),
            counts=counts.get(key, {}),
        )
        for key in MECHANISMS
    }
    return StatusReport(
        findings=(*found, *findings),
        session=SessionSummary.of(activity) if activity else None,
        mechanisms=mechanisms,
    )
