"""What CI servers demand of JUnit and of annotations."""

import os
from xml.etree.ElementTree import fromstring

from solpi_doctor.catalogue.finding import Location
from solpi_doctor.catalogue.reasons.archive import EXPORT_FAILED, HASH_MISMATCH
from solpi_doctor.render import junit
from solpi_doctor.render.view import Case, View
from solpi_doctor.report.base import Report
from tests.support.paths import REPOSITORY

# Those of our attributes that Jenkins's junit-10.xsd allows. It refuses a file with any other.
ALLOWED = {
    "testsuites": {"tests", "failures", "errors"},
    "testsuite": {"name", "tests", "failures", "errors", "skipped"},
    "testcase": {"name", "classname"},
    "failure": {"type", "message"},
    "skipped": {"message"},
    "system-out": set(),
}


def test_junit_has_only_what_jenkins_allows_and_keeps_the_place_in_the_text():
    findings = (
        HASH_MISMATCH.finding("a", "Bad.", location=Location(path="/a.txt", line=3)),
        EXPORT_FAILED.finding("b", "Bad."),
    )
    report = Report(command="any", findings=findings).judged(ignore=["EXPORT_FAILED"])
    view = View("", cases=[Case("x", "passed"), Case("y", "failed"), Case("z", "not-run")])
    root = fromstring(junit.render(report, view))
    for element in root.iter():
        assert set(element.attrib) <= ALLOWED[element.tag]
    assert "At /a.txt:3" in root.find(".//failure[@type='HASH_MISMATCH']").text
    assert (root.get("failures"), root[0].get("skipped")) == ("2", "2")


def test_annotations_from_a_deleted_folder(doctor, tmp_path):
    folder = tmp_path / "deleted"
    folder.mkdir()
    bundle = REPOSITORY / "tests" / "fixtures" / "bundle-v1.json"
    options = {"cwd": folder, "preexec_fn": lambda: os.rmdir(folder)}
    result = doctor.run("doctor", "--from", bundle, "--format", "github", **options)
    assert result.status == 1
    assert "::error title=FUSION_TOOL_SHADOWED" in result.stdout
