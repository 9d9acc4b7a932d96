"""`--from FILE`: the reports of another machine, by today's checks."""

from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.checks.sessions.session_files import NoSession
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.commands.evidence import evidence_report
from solpi_doctor.commands.explain_status import explanation_of
from solpi_doctor.commands.graph import graph_report
from solpi_doctor.commands.profile import profile_report
from solpi_doctor.commands.status import status_report
from solpi_doctor.report.archive import EvidenceReport
from solpi_doctor.report.doctor import DoctorReport
from solpi_doctor.report.explain import ExplainReport
from solpi_doctor.report.graph import GraphReport
from solpi_doctor.report.profile import ProfileReport
from solpi_doctor.report.status import StatusReport

__all__ = ["doctor", "evidence", "explain", "graph", "profile", "status"]


def doctor(path: str, *, with_solpi: bool | None = None) -> DoctorReport:
    return doctor_report(read_bundle(path, with_solpi).install)


def graph(path: str, *, with_solpi: bool | None = None) -> GraphReport:
    return graph_report(read_bundle(path, with_solpi).install)


def profile(path: str) -> ProfileReport:
    return profile_report(read_bundle(path).install)


def status(path: str, *, with_solpi: bool | None = None) -> StatusReport:
    facts = read_bundle(path, with_solpi)
    return status_report(facts.session, facts.install, facts.archive)


def explain(path: str, *, with_solpi: bool | None = None) -> ExplainReport:
    return explanation_of(status(path, with_solpi=with_solpi))


def evidence(path: str, limit: int | None = None) -> EvidenceReport:
    facts = read_bundle(path)
    asked = facts.session
    absent = (
        None if asked.activity else NoSession(asked.locations, asked.asked_for, asked.all_projects)
    )
    return evidence_report(facts.archive, facts.install.command_target, limit=limit, absent=absent)
