"""`explain` with no argument: what `status` finds that is still unresolved."""

from solpi_doctor.commands.status import gather_status, status_report
from solpi_doctor.pi.target import Target
from solpi_doctor.report.explain import ExplainReport, pages_for
from solpi_doctor.report.status import StatusReport


def explain_status(
    target: Target, session: str | None = None, all_projects: bool = False
) -> ExplainReport:
    return explanation_of(status_report(*gather_status(target, session, all_projects, verify=True)))


def explanation_of(report: StatusReport) -> ExplainReport:
    """Normal skips and resolved failures stay in the report, as info, but get no page."""
    unresolved = (found for found in report.findings if found.severity != "info")
    return ExplainReport(
        findings=report.findings, examined=report.examined, pages=pages_for(unresolved)
    )
