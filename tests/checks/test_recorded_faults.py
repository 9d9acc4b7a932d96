"""Today's checks and renderers, on the facts that real Pi gave for each seeded fault."""

import json

import pytest
from junitparser import JUnitXml

from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.render.formats import Format, render
from solpi_doctor.render.view import shown
from solpi_doctor.render.views.doctor import view
from tests.compat.all_faults import FAULTS
from tests.support.bundles import bundled
from tests.support.cli import Result, report_validator
from tests.support.install import release_of
from tests.support.paths import REPOSITORY
from tests.support.recorded import FOLDER, SOUND, recorded

# The full run fails for a fault that has no recording.
RECORDED = [name for name in FAULTS if (FOLDER / f"{name}.json").exists()]


def drawn(name, output_format):
    return render(shown(doctor_report(recorded(name)), view), output_format)


def test_the_sound_install_has_no_finding():
    assert doctor_report(recorded(SOUND)).findings == ()


@pytest.mark.parametrize("name", RECORDED)
def test_a_fault_gets_its_code_in_every_format(name):
    fault, report = FAULTS[name], json.loads(drawn(name, Format.JSON))
    report_validator("doctor", False).validate(report)
    assert len({finding["id"] for finding in report["findings"]}) == len(report["findings"])
    result = Result(int(not report["ok"]), "", "", b"", report)
    has_false_success = release_of(fault.own_pi) >= (0, 99)
    fault.assert_earned(result, {"THEN_RUN_FALSE_SUCCESS"} if has_false_success else set())
    for output_format in (Format.TEXT, Format.MARKDOWN, Format.GITHUB):
        text = drawn(name, output_format).replace("\\_", "_")
        assert [code for code in fault.errors | fault.warnings if code not in text] == []
    (suite,) = JUnitXml.fromstring(drawn(name, Format.JUNIT).encode())
    assert all(case.is_passed or case.is_skipped for case in suite) == report["ok"]


@pytest.mark.parametrize("name", RECORDED)
def test_a_fault_gets_the_same_verdict_from_its_bundle(name, tmp_path):
    def verdicts(facts):
        report = doctor_report(facts)
        return report.mechanisms, [(one.code, one.severity, one.basis) for one in report.findings]

    facts = recorded(name)
    sent = read_bundle(bundled(tmp_path / "bundle.json", facts))
    assert verdicts(sent.install) == verdicts(facts)


def test_no_recording_names_a_folder_of_the_machine_that_made_it():
    for file in FOLDER.iterdir():
        assert not any(text in file.read_text() for text in (str(REPOSITORY), "/tmp/")), file.name
