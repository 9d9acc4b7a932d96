"""`status`: is each mechanism enabled and reachable, and what did it do?"""

from collections.abc import Mapping, Sequence

from solpi_doctor.checks.activity import check_activity
from solpi_doctor.checks.diagnosis import diagnose_for_listing, mechanisms_of
from solpi_doctor.checks.session_files import no_session
from solpi_doctor.pi.target import Target
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.report.finding import Finding
from solpi_doctor.report.session_summary import SessionSummary, mechanism_counts
from solpi_doctor.report.status import MechanismStatus, StatusReport
from solpi_doctor.solpi.activity.session_facts import SessionFacts, gather_session
from solpi_doctor.stage.install_facts import InstallFacts
from solpi_doctor.stage.survey import Survey


def status(target: Target, session: str | None = None, all_projects: bool = False) -> StatusReport:
    """Report on `session`, an id or a log's path, or else on the latest one.

    Runs the user's extensions on a stage, unless `target.static`.
    """
    survey = Survey.of(target, needs_project=False)
    return status_report(
        gather_session(survey.host.locations, session, all_projects), survey.facts()
    )


def status_report(facts: SessionFacts, install: InstallFacts) -> StatusReport:
    """Reads nothing, so it serves a bundle too."""
    return combined(facts, _states(install), diagnose_for_listing(install))


def combined(
    facts: SessionFacts, states: Mapping[str, Mechanism], of_install: Sequence[Finding]
) -> StatusReport:
    activity = facts.activity
    if activity:
        seen = check_activity(activity, {key: state.enabled for key, state in states.items()})
    else:
        seen = [no_session(facts.locations, facts.asked_for, facts.all_projects)]
    # What the log shows needs no prediction beside it.
    shown = {found.code for found in seen if found.severity != "info"}
    kept = (one for one in of_install if one.basis == "observed" or one.code not in shown)
    ran = activity.ran() if activity else {}
    counts = mechanism_counts(activity) if activity else {}
    return StatusReport(
        findings=(*kept, *seen),
        session=SessionSummary.of(activity) if activity else None,
        mechanisms={
            key: MechanismStatus(
                enabled=state.enabled,
                reachable=state.reachable,
                ran=ran.get(key),
                counts=counts.get(key, {}),
            )
            for key, state in states.items()
        },
    )


def _states(install: InstallFacts) -> dict[str, Mechanism]:
    """A machine without SoL-Pi says nothing of the one that wrote the log, but for its config."""
    states = mechanisms_of(install)
    if install.solpi:
        return states
    has_config = install.config_file is not None
    return {
        key: Mechanism(enabled=one.enabled if has_config else None) for key, one in states.items()
    }
