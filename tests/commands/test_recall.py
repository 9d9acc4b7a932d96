import pytest

from solpi_doctor.commands import recall as recall_module
from solpi_doctor.commands.recall import recall
from solpi_doctor.pi.target import Target
from solpi_doctor.solpi.archive import measure
from solpi_doctor.system.errors import UsageError
from tests.support.archive import OBJECT, VERSIONS, Recording, Tiny, codes, expected, sha256
from tests.support.paths import CAPTURES

FORKED = "obs_8143c30f4be952b55cd4b9e9"


def recorded_pages():
    for version in VERSIONS:
        for scenario in ("observation-pack", "resume-fork"):
            truth = expected(scenario, version)
            for session in truth["sessions"]:
                log = CAPTURES / version / scenario / session["file"]
                for page in truth.get("bySession", {}).get(session["id"], truth)["recalls"]:
                    yield pytest.param(str(log), page, id=f"{version}-{page['toolCallId']}")


@pytest.mark.parametrize("chunk_bytes", [1 << 20, 1001])
@pytest.mark.parametrize(("log", "truth"), list(recorded_pages()))
def test_every_recorded_page(monkeypatch, log, truth, chunk_bytes):
    monkeypatch.setattr(measure, "CHUNK_BYTES", chunk_bytes)

    def run():
        return recall(Target(), truth["id"], offset=truth["offset"], session=log)

    if truth["outcome"] == "ok":
        page = run().page
        assert sha256(page.text.encode()) == truth["resultSha256"]
        assert (page.next_offset, page.eof) == (truth["nextOffset"], truth["eof"])
    elif truth["error"].startswith("Offset"):
        with pytest.raises(UsageError, match=str(truth["offset"])):
            run()
    else:
        assert (run().page, codes(run())) == (None, ["RECALL_UNAVAILABLE"])


def test_what_obs_recall_served_damaged_is_refused_even_if_the_code_is_ignored(tmp_path):
    recording = Recording(tmp_path, "damaged-objects")
    assert len(recording.expected["recalls"]) == 2
    for served in recording.expected["recalls"]:
        report = recall(Target(), served["id"], session=str(recording.log))
        assert (report.page, codes(report)) == (None, ["HASH_MISMATCH"])
        assert not report.judged(ignore={"HASH_MISMATCH"}).ok


def test_an_unverified_object_is_served_with_a_warning(tmp_path):
    tiny = Tiny(tmp_path)
    report = recall(Target(), OBJECT, root=str(tiny.top))
    assert report.page.text.encode().endswith(b"]\n" + tiny.data)
    assert codes(report) == ["INTEGRITY_UNVERIFIED"]


def test_a_verified_copy_stands_in_for_a_failed_one_but_an_unverified_copy_does_not(tmp_path):
    recording = Recording(tmp_path, "resume-fork")
    recording.file(FORKED).write_text("damaged")
    report = recall(Target(), FORKED, root=str(recording.folder))
    assert (report.object.session, report.ok) == (recording.roots[1].name, True)
    assert codes(report) == ["HASH_MISMATCH"]
    recording.logs[1].unlink()
    assert recall(Target(), FORKED, root=str(recording.folder)).page is None


def test_a_change_between_the_check_and_the_page_gives_no_page(tmp_path, monkeypatch):
    tiny, read_page = Tiny(tmp_path, "ledger"), recall_module.read_page

    def after_a_rewrite(*arguments):
        tiny.write(tiny.data.upper())
        return read_page(*arguments)

    monkeypatch.setattr(recall_module, "read_page", after_a_rewrite)
    report = recall(Target(), OBJECT, root=str(tiny.top))
    assert (report.page, codes(report)) == (None, ["SOURCE_CHANGED_DURING_READ"])
