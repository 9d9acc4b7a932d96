"""`status`: is each mechanism enabled and reachable, and what did it do?"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.references import references_in
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import OBJECTS, SESSION, for_glance, for_status
from solpi_doctor.checks.sessions.activity import Enabled
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.examine.examine import examine
from solpi_doctor.examine.reading import read
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.target import HistoryScope, Target
from solpi_doctor.report.costs import cost_fields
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
    scope = HistoryScope(session, all_projects, of_any_age=True)
    setup = read(replace(target, history=scope), needs_project=False)
    locations = setup.locations
    found = gather_session(locations, session, all_projects)
    install = examine(setup)
    if found.shows_solpi:
        install = install.but(has_solpi_traces=True)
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
    enabled: Enabled
    with_solpi: bool | None
    expects_solpi: bool
    errors: list[Finding]
    fix: InstalledFix
    command_target: CommandTarget
    config: dict[str, Any] | None
    config_path: str | None

    def is_without_solpi(self, logs_show_it: bool) -> bool:
        return self.with_solpi is False or not (self.expects_solpi or logs_show_it)


def glance_at_install(target: Target) -> InstallGlance:
    install = examine(read(replace(target, static=True), needs_project=False))
    errors = diagnose(install, policy=for_glance(install))
    fix = InstalledFix(install.locations, install.loading_copies)
    return InstallGlance(
        locations=install.locations,
        states=_states(install),
        # The logs are not read yet, and may be a sign of it.
        enabled=enabled_in(install.but(has_solpi_traces=True)),
        with_solpi=install.with_solpi,
        expects_solpi=install.expects_solpi,
        errors=errors,
        fix=fix,
        command_target=install.command_target,
        config=_config(install),
        config_path=install.config_file.path if install.config_file else None,
    )


def status_report(
    facts: SessionFacts, install: InstallFacts, archive: ArchiveFacts | None
) -> StatusReport:
    """Reads nothing, so it serves a bundle too."""
    # A log that was sent without its `sol-pi` folder has lost nothing.
    has_ledger = bool(facts.activity and facts.activity.has_archive)
    is_at_hand = archive is not None and (
        has_ledger or any(stored.sha256 for stored in archive.objects)
    )
    findings = diagnose(
        install,
        facts,
        enabled_in(install),
        archive if is_at_hand else None,
        policy=for_status(install) + OBJECTS + SESSION,
    )
    return report_of(facts, _states(install), findings, _config(install)).but(
        archive_checked=is_at_hand,
        without_solpi=not install.expects_solpi,
        examined=references_in(install),
    )


def report_of(
    facts: SessionFacts,
    states: Mapping[str, Mechanism],
    findings: Sequence[Finding],
    config: dict[str, Any] | None = None,
) -> StatusReport:
    activity = facts.activity
    ran = activity.ran() if activity else {}
    counts = mechanism_counts(activity) if activity else {}
    return StatusReport(
        findings=tuple(findings),
        session=SessionSummary.of(activity) if activity else None,
        **cost_fields(facts.spending, config),
        mechanisms={
            key: MechanismStatus.of(state, ran.get(key), counts.get(key, {}))
            for key, state in states.items()
        },
    )


def enabled_in(install: InstallFacts) -> Enabled:
    return Enabled(
        {key: install.expects_solpi and state.enabled for key, state in _states(install).items()}
    )


def _config(install: InstallFacts) -> dict[str, Any] | None:
    """Empty if SoL-Pi rejects the file. None on a machine that has neither SoL-Pi nor a config."""
    return install.config or {} if install.solpi or install.config_file else None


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
