import shutil

import pytest

from tests.support.session_logs import Log, events_of, recorded_log, session_status, verdicts


@pytest.fixture
def log(tmp_path):
    log = Log(tmp_path)
    log.bash("big", "cat big", "x" * 11_000)
    log.object = events_of(log.path, "pack")[0].object
    return log


def placeholder(log):
    log.reply()
    log.ledger("placeholder", log.object, originalBytes=11_000, placeholderBytes=1000)


def packing(path):
    return session_status(path).mechanisms["observationPack"]


@pytest.mark.parametrize("error", ["Unknown observation id: x", "ELOOP: too many links"])
def test_a_failed_recall_is_an_error_until_one_succeeds(log, error):
    placeholder(log)
    log.call("recall", "obs_recall", {"id": log.object}, error, error=True)
    (found,) = session_status(log.path).findings
    assert (found.code, found.severity) == ("RECALL_UNAVAILABLE", "error")
    assert found.evidence == ("recall", log.object)
    assert packing(log.path).counts["unrecallable"] == 1
    log.call("again", "obs_recall", {"id": log.object}, "page")
    assert verdicts(log.path) == {("RECALL_UNAVAILABLE", "info")}


def test_an_id_that_the_model_made_up_is_no_loss(log):
    log.call(
        "recall", "obs_recall", {"id": "obs_" + "0" * 24}, "Unknown observation id", error=True
    )
    assert verdicts(log.path) == set()


@pytest.mark.parametrize(
    ("tools", "verdict"),
    [
        (["bash"], {("RECALL_UNAVAILABLE", "warning")}),
        (["obs_recall"], set()),
        (["codemode"], set()),
    ],
)
def test_placeholders_sent_without_the_tool(log, tools, verdict):
    log.tools(*tools)
    placeholder(log)
    assert verdicts(log.path) == verdict


def test_switching_packing_off_later_is_no_loss(log):
    log.tools("obs_recall")
    placeholder(log)
    log.message("system", toolsRemoved=[{"name": "obs_recall"}])
    assert verdicts(log.path) == set()


def test_a_damaged_ledger_row_costs_that_row_only(log):
    placeholder(log)
    log.store("observation-pack/ledger.jsonl", "{broken\n")
    placeholder(log)
    (found,) = session_status(log.path).findings
    assert (found.code, found.subject, found.location.line) == ("SESSION_LOG_DAMAGED", "ledger", 2)
    assert packing(log.path).counts["bytes_kept_out"] == 20_000


def test_a_ledger_that_is_missing_beside_its_objects(log):
    log.store(f"observation-pack/objects/{log.object}.txt", "x" * 11_000)
    assert verdicts(log.path) == {("SESSION_LOG_DAMAGED", "warning")}
    assert packing(log.path).ran is True


def test_a_linked_ledger_is_not_followed(log, tmp_path):
    placeholder(log)
    ledger = log.root / "observation-pack" / "ledger.jsonl"
    ledger.symlink_to(ledger.rename(tmp_path / "elsewhere"))
    assert verdicts(log.path) == {("SESSION_LOG_DAMAGED", "warning")}
    assert packing(log.path).counts["placeholders"] == 0


def test_a_log_without_its_folder_cannot_tell_whether_packing_ran(tmp_path):
    assert packing(shutil.copy(recorded_log("1.10.0/reducer"), tmp_path)).ran is None


def test_a_session_id_is_never_a_way_out_of_the_folder(tmp_path):
    outside = Log(tmp_path, "outside")
    outside.ledger("full", "obs_" + "0" * 24)
    log = Log(tmp_path / "inner", id="../../sol-pi/outside")
    (log.path.parent / "sol-pi").mkdir()
    assert packing(log.path).ran is False
