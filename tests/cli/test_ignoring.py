import pytest

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.report.base import Report
from tests.support.facts import an_install, loose, packaged


@pytest.mark.parametrize(
    ("name", "ignored"),
    [
        ("npm:@some/rival", ["edit"]),
        ("@some/rival", ["edit"]),
        ("rival", ["edit"]),
        ("mine.ts", ["write"]),
        ("mine", ["write"]),
        ("riv", []),
    ],
)
def test_a_code_is_ignored_for_one_extension(name, ignored):
    facts = an_install(loose("mine.ts", "write"), packaged("@some/rival", "edit"))
    report = Report(command="doctor", findings=diagnose(facts))
    judged = report.judged(ignore={f"FUSION_TOOL_SHADOWED:{name}"})
    assert [finding.subject for finding in judged.findings if finding.ignored] == ignored
    assert not judged.ok


def test_a_variable_holds_a_list(doctor):
    doctor.env["SOLPI_DOCTOR_IGNORE"] = "pi_not_found, NODE_NOT_FOUND,TOOL_CONFLICT:other,"
    assert doctor.json("doctor", "--with-solpi").status == 1
    assert doctor.json("doctor", "--with-solpi", "--ignore", "SOLPI_NOT_INSTALLED").status == 0
    doctor.env["SOLPI_DOCTOR_IGNORE"] = "NO_SUCH_CODE"
    assert doctor.json("doctor").status == 2
