"""`--from FILE`: the reports of another machine, by today's checks."""

from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.reading import from_bundle
from solpi_doctor.checks.session_files import no_session
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.commands.evidence import evidence_report
from solpi_doctor.commands.explain_status import explanation_of
from solpi_doctor.commands.graph import graph_report
from solpi_doctor.commands.status import status_report
from solpi_doctor.report.archive import EvidenceReport
from solpi_doctor.report.doctor import DoctorReport
from solpi_doctor.report.explain import ExplainReport
from solpi_doctor.report.graph import GraphReport
from solpi_doctor.report.status import StatusReport


def doctor(path: str) -> DoctorReport:
    return from_bundle(path, lambda facts: doctor_report(facts.install))


def graph(path: str) -> GraphReport:
    return from_bundle(path, lambda facts: graph_report(facts.install))


def status(path: str) -> StatusReport:
    return from_bundle(
        path, lambda facts: status_report(facts.session, facts.install, facts.archive)
    )


def explain(path: str) -> ExplainReport:
    return explanation_of(status(path))


def evidence(path: str, limit: int | None = None) -> EvidenceReport:
    def build(facts: BundleFacts) -> EvidenceReport:
        asked = facts.session
        absent = no_session(asked.locations, asked.asked_for, asked.all_projects)
        return evidence_report(
            facts.archive, limit=limit, findings=[] if asked.activity else [absent]
        )

    return from_bundle(path, build)
