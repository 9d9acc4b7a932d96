import json
import shutil
import stat

import pytest
from jsonschema import Draft202012Validator

from solpi_doctor.commands import evidence as evidence_module
from solpi_doctor.commands.evidence import evidence
from solpi_doctor.pi.target import Target
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.schemas import load_schema
from tests.support.archive import Recording, codes, verdicts, verify
from tests.support.paths import CAPTURED_PROJECT, REPOSITORY


def test_the_latest_sessions_objects_come_newest_first_with_the_entries_that_cite_them(tmp_path):
    recording = Recording(tmp_path, "resume-fork")
    report = evidence(Target(project=CAPTURED_PROJECT, agent_dir=str(tmp_path)))
    assert report.session == recording.roots[1].name
    calls = [copy.cited_by.tool_call_id for copy in report.objects]
    assert calls == ["call_fork", "call_two", "call_test", "call_one"]
    lines = recording.logs[1].read_bytes().split(b"\n")
    for cited in (copy.cited_by for copy in report.objects):
        entry = json.loads(lines[cited.line - 1])
        assert (entry["id"], entry["message"]["toolCallId"]) == (cited.entry, cited.tool_call_id)


def test_a_limit_hides_no_failure(tmp_path):
    recording = Recording(tmp_path, "damaged-objects")
    report = evidence(Target(), session=str(recording.log), limit=1)
    assert (list(verdicts(report).values()), report.total) == (["verified"], 3)
    assert codes(report) == ["HASH_MISMATCH"]


@pytest.mark.parametrize("scenario", ["observation-pack", "reducer", "resume-fork"])
def test_an_export_verifies_by_itself(tmp_path, scenario):
    recording, folder = Recording(tmp_path, scenario), tmp_path / "out put"
    listed = evidence(Target(), session=str(recording.logs[-1]), export_to=str(folder))
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    shutil.rmtree(recording.folder)
    report = verify(folder.rename(tmp_path / "elsewhere"), require_sidecar=True)
    assert (codes(report), verdicts(report)) == ([], verdicts(listed))
    assert listed.export.objects == len(listed.objects)
    schema = load_schema("sidecar.v1")
    Draft202012Validator.check_schema(schema)
    for sidecar in (tmp_path / "elsewhere").rglob("*.json"):
        Draft202012Validator(schema).validate(json.loads(sidecar.read_text()))


def test_an_export_of_format_1_still_verifies():
    report = verify(REPOSITORY / "tests" / "fixtures" / "export-v1", require_sidecar=True)
    assert (codes(report), list(verdicts(report).values())) == ([], ["verified"] * 3)


def test_no_sidecar_is_written_for_what_did_not_verify(tmp_path):
    recording = Recording(tmp_path, "damaged-objects")
    recording.file("obs_469a").with_name(f"obs_{'0' * 24}.txt").write_text("no witness")
    report = evidence(Target(), session=str(recording.log), export_to=str(tmp_path / "out"))
    assert (report.ok, len(report.export.left_out)) == (False, 3)
    assert verdicts(verify(tmp_path / "out")) == {"obs_469af4e56d21e6804d7a4687": "verified"}


@pytest.mark.parametrize("kind", ["folder", "file", "dangling link"])
def test_an_export_never_overwrites(tmp_path, kind):
    recording, taken = Recording(tmp_path, "resume-fork"), tmp_path / "taken"
    {"folder": taken.mkdir, "file": taken.touch}.get(kind, lambda: taken.symlink_to("none"))()
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(UsageError, match="never overwrites"):
        evidence(Target(), session=str(recording.log), export_to=str(taken))
    assert sorted(tmp_path.rglob("*")) == before


def test_an_object_that_changes_before_its_copy_undoes_the_export(tmp_path, monkeypatch):
    recording, export = Recording(tmp_path, "resume-fork"), evidence_module.export

    def after_a_rewrite(*arguments):
        recording.file("obs_8143").write_text("changed")
        return export(*arguments)

    monkeypatch.setattr(evidence_module, "export", after_a_rewrite)
    report = evidence(Target(), session=str(recording.log), export_to=str(tmp_path / "out"))
    assert (codes(report), report.export) == (["EXPORT_FAILED"], None)
    assert not (tmp_path / "out").exists()


def test_a_session_with_no_objects_is_quiet_unless_an_export_is_asked_for(tmp_path):
    log = str(Recording(tmp_path, "action-fusion").log)
    assert codes(evidence(Target(), session=log)) == []
    report = evidence(Target(), session=log, export_to=str(tmp_path / "out"))
    assert codes(report) == ["EXPORT_FAILED"]
    assert not (tmp_path / "out").exists()
