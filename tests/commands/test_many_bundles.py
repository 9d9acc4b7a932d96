import gzip
import zipfile

import pytest

from solpi_doctor.commands.many_bundles import many_bundles
from solpi_doctor.render.formats import Format, render
from solpi_doctor.render.view import shown
from solpi_doctor.render.views.many_bundles import view
from tests.support.bundles import FORMAT_1, bundled, elsewhere, with_versions
from tests.support.facts import an_install, codes, packaged
from tests.support.recorded import recorded

SHADOWED = "FUSION_TOOL_SHADOWED"


def with_rival(version, *tools):
    return with_versions(an_install(packaged("rival", *tools)), rival=version)


@pytest.fixture
def team(tmp_path):
    installs = {
        "al": with_rival("1.0.0", "edit"),
        "bo": with_rival("2.0.0", "edit"),
        "cy": elsewhere(with_rival("2.0.0", "edit", "write")),
        "di": recorded(),
    }
    for name, install in installs.items():
        bundled(tmp_path / "team" / name, install)
    return tmp_path / "team"


def test_bundles_are_grouped_by_code_culprit_and_version_the_commonest_first(team):
    report = many_bundles([str(team)])
    assert [
        (cause.code, [(culprit.name, culprit.version) for culprit in cause.culprits], cause.bundles)
        for cause in report.causes
    ] == [(SHADOWED, [("rival", "2.0.0")], ("bo", "cy")), (SHADOWED, [("rival", "1.0.0")], ("al",))]
    assert [cause.finding for cause in report.causes] == [found.id for found in report.findings]
    text = render(shown(report, view), Format.TEXT)
    assert text.startswith("FAIL  4 bundles: 3 with faults, 1 sound")
    assert f"error {SHADOWED}  rival 2.0.0" in text


def test_a_bad_file_costs_only_itself(doctor, team):
    (team / "cut").write_text(FORMAT_1.read_text()[:500])
    (team / "notes.md").write_text("# Who sent what")
    (team / ".DS_Store").write_bytes(b"\0")
    (team / "older").mkdir()
    zipfile.ZipFile(team / "zip", "w").close()
    (team / "al").write_bytes(gzip.compress((team / "al").read_bytes()))
    result = doctor.json("doctor", "--from", team, "--from", "absent")
    assert {
        found["subject"]: found["severity"] for found in result.findings("BUNDLE_UNREADABLE")
    } == {
        "cut": "error",
        "zip": "error",
        "absent": "error",
        "notes.md": "warning",
        "older": "warning",
    }
    assert [cause["bundles"] for cause in result.report["causes"]] == [["bo", "cy"], ["al"]]


def test_a_check_that_throws_on_one_bundle_spares_the_others(team, monkeypatch):
    def fragile(facts):
        return [][0] if facts.locations.project == "/srv/app" else []

    monkeypatch.setattr("solpi_doctor.checks.host.toolchain.check_node", fragile)
    report = many_bundles([str(team)])
    assert sorted(codes(report.findings)) == ["DOCTOR_CHECK_FAILED", SHADOWED, SHADOWED]


def test_a_file_counts_once_and_namesakes_are_told_apart(team, tmp_path):
    other = bundled(tmp_path / "other" / "al", an_install())
    report = many_bundles([str(team / "al"), other, f"{team}/./al"])
    assert [entry.name for entry in report.bundles] == [str(team / "al"), other]


def test_several_files_as_a_shell_gives_them(doctor, team):
    result = doctor.json("doctor", "--from", *sorted(team.iterdir()), "--ignore", SHADOWED)
    assert (result.status, len(result.report["bundles"])) == (0, 4)


def test_one_file_keeps_its_own_report(doctor, team):
    assert "mechanisms" in doctor.json("doctor", "--from", team / "al").report


def test_with_nothing_to_read_there_is_no_verdict(doctor, tmp_path):
    (tmp_path / "empty").mkdir()
    assert doctor.json("doctor", "--from", tmp_path / "empty").status == 2
    assert doctor.json("doctor", "--from", "a", "--from", "b").status == 2


@pytest.mark.parametrize("command", ["status", "explain", "evidence", "graph"])
def test_other_commands_refuse_a_second_bundle(doctor, command):
    result = doctor.json(command, "--from", FORMAT_1, f"--from={FORMAT_1}")
    assert result.status == 2
    assert "reads one bundle" in result.report["error"]["message"]
