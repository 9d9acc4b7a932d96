"""The half of `status` and `explain` that comes from a session log."""

import os
import resource
import shlex
import shutil

import pytest

from tests.support.install import SOUND_PI, Install
from tests.support.session_logs import WROTE, Log, recorded_log

RECORDED = {
    "0.85.1/action-fusion": {
        "VALIDATION_FAILED": ["call_edit_fail", "call_silent_fail", "call_prints_marker"],
        "VALIDATION_TIMEOUT": ["call_timeout"],
        "MUTATION_FAILED": ["call_mutation_failed"],
        "WORKSPACE_CHANGED_DURING_VALIDATION": ["call_file_changed"],
        "THEN_RUN_SKIPPED": ["call_file_url"],
        "THEN_RUN_INVALID_ARGUMENTS": ["call_string_arg"],
        "THEN_RUN_NOT_REQUESTED": ["call_plain_edit", "call_plain_edit_failed", "call_null_arg"],
    },
    "1.10.0/reducer": {
        "THEN_RUN_FALSE_SUCCESS": ["call_applied_fused_fail"],
        "REDUCER_CALL_FAILED": ["call_http_error"],
        "REDUCER_RECEIPT_REJECTED": [
            *("call_invalid_json", "call_wrong_hash"),
            *("call_invented_quote", "call_no_failure_quote"),
        ],
        "REDUCER_NO_SAVING": ["call_not_smaller"],
        "REDUCER_BUDGET_EXHAUSTED": ["call_too_long"],
        "REMOTE_REDUCTION_NOT_ALLOWED": ["call_secret"],
        "SOURCE_UNDER_MIN_BYTES": ["call_too_short"],
        "REDUCER_COMMAND_NOT_LISTED": ["call_not_diagnostic"],
    },
    "1.10.0/fusion-shadowed": {"THEN_RUN_ARGUMENT_LOST": ["call_edit"]},
    "1.10.0/reducer-no-auth": {"REDUCER_ROUTE_UNAVAILABLE": ["call_no_auth"]},
    "1.10.0/occ-not-compactable": {"OCC_NOT_RESUMED": ["call_plan_1"]},
    "1.10.0/occ-compact": {"OCC_SKIPPED": ["call_plan_3"]},
    "0.85.1/recall-excluded": {
        "RECALL_UNAVAILABLE": ["call_recall", "obs_8143c30f4be952b55cd4b9e9"]
    },
}


def status(doctor, log, *more, **options):
    return doctor.json("status", "--static", "--session", log, *more, **options)


@pytest.mark.parametrize("name", RECORDED)
def test_a_recording_on_a_machine_with_no_pi(doctor, name):
    result = status(doctor, recorded_log(name))
    for code, evidence in RECORDED[name].items():
        assert sorted(result.finding(code)["evidence"]) == sorted(evidence)
    assert all(it["reachable"] is None for it in result.report["mechanisms"].values())


def test_the_codes_that_no_recording_has(doctor, tmp_path):
    log = Log(tmp_path / "mailed")
    log.occ_state()
    log.call("other", "apply_patch", {}, "ok")
    log.journal("fallback", toolCallId="odd", reason="exit-state-mismatch")
    log.bash("long", "make", "x" * 5000)
    log.reply(("cut", "edit", {"then_run": {"command": "check"}}))
    assert status(doctor, log.path).codes("info") >= {
        *("OCC_NO_BOUNDARY", "THEN_RUN_OTHER_TOOL", "THEN_RUN_OUTCOME_UNKNOWN"),
        *("REDUCER_FALLBACK_OTHER", "REDUCER_DID_NOT_RUN"),
    }


def test_the_latest_session_of_this_project_is_the_default(doctor, tmp_path):
    Log.of_project(doctor, "older").fused("lost", WROTE)
    Log.of_project(doctor, "latest").entry("label", seconds=60)
    Log.of_project(doctor, "foreign", tmp_path / "other").entry("label", seconds=120)
    assert doctor.json("status", "--static").report["session"]["id"] == "latest"
    assert doctor.json("status", "--static", "--all-projects").report["session"]["id"] == "foreign"
    assert status(doctor, "OLD").status == 1


def test_on_real_pi_it_gives_the_answers_of_doctor_beside_those_of_the_log(tmp_path):
    install = Install(tmp_path, SOUND_PI)
    Log.of_project(install).prompt()
    fusion = install.json("status").report["mechanisms"]["actionFusion"]
    assert [fusion[key] for key in ("enabled", "reachable", "works", "ran")] == [*[True] * 3, False]


def test_no_session_is_a_warning_and_one_that_was_named_an_error(doctor):
    result = doctor.json("status", "--static")
    assert (result.status, result.finding("NO_SESSION")["severity"]) == (0, "warning")
    assert all(it["ran"] is None for it in result.report["mechanisms"].values())
    assert status(doctor, "absent.jsonl").codes("error") == {"NO_SESSION"}


def test_a_damaged_line_is_reported_and_the_rest_is_read(doctor):
    log = Log.of_project(doctor)
    log.write(b"\0\0\0\n")
    log.entry("from_a_later_pi", novel={"field": 1})
    log.fused("lost", WROTE)
    log.write(b'{"type":"mess')
    result = status(doctor, log.path)
    assert "line 2:" in result.finding("SESSION_LOG_DAMAGED")["message"]
    assert "last line, 6," in result.finding("SESSION_LOG_DAMAGED")["message"]
    assert result.finding("THEN_RUN_ARGUMENT_LOST")["evidence"] == ["lost"]
    assert result.report["mechanisms"]["onlineContextCompact"]["ran"] is None


def test_a_log_of_a_newer_format_is_read_as_far_as_it_is_understood(doctor):
    log = Log.of_project(doctor, version=9)
    log.entry("turn", parts=[])
    result = status(doctor, log.path)
    assert result.finding("PI_VERSION_UNTESTED")["severity"] == "warning"
    assert result.report["mechanisms"]["actionFusion"]["ran"] is None
    log.passing("one")
    result = status(doctor, log.path)
    assert result.finding("PI_VERSION_UNTESTED")["severity"] == "info"
    assert result.report["mechanisms"]["actionFusion"]["ran"] is True


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda path: path.write_text(""), "not a session log"),
        (lambda path: path.write_text('{"version": 1}\n'), "not a session log"),
        (lambda path: path.write_text('{"type":"session","id":"a"}\n', "utf-16"), "UTF-16"),
        (os.mkfifo, "Not a regular file"),
    ],
)
def test_a_file_that_gives_nothing_is_an_error(doctor, tmp_path, make, cause):
    make(tmp_path / "log")
    found = status(doctor, tmp_path / "log").finding("SESSION_LOG_DAMAGED")
    assert found["severity"] == "error"
    assert cause in found["message"]


@pytest.mark.parametrize("command", [["status", "--static"], ["trace"], ["search", "wrote"]])
def test_lines_past_the_limits_cost_only_themselves(doctor, command):
    log = Log.of_project(doctor)
    os.truncate(log.path, 8 << 30)
    log.write(b'\n{"wrote":' + b"[" * 400_000 + b"\n")
    log.fused("lost", WROTE)
    cap = lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))  # noqa: E731
    result = doctor.json(*command, preexec_fn=cap)
    assert [it["location"]["line"] for it in result.findings("INPUT_TOO_LARGE")] == [2, 3]
    assert "lost" in result.stdout or result.report["hits"]


def test_explain_gives_pages_for_the_unresolved_with_the_worst_first(doctor, tmp_path):
    log = Log(tmp_path / "mailed")
    log.failing("resolved")
    log.passing("again")
    log.fused("blocked", "No.", error=True, command="other")
    log.fused("lost", WROTE)
    result = doctor.json("explain", "--static", "--session", log.path)
    pages = [page["code"] for page in result.report["pages"]]
    assert pages[0] == "THEN_RUN_ARGUMENT_LOST"
    assert "MUTATION_FAILED" in pages
    assert "VALIDATION_FAILED" not in pages
    assert result.finding("VALIDATION_FAILED")["severity"] == "info"


def test_the_command_in_a_fix_can_be_pasted(doctor, tmp_path):
    log = Log(tmp_path / "it's a $folder")
    log.fused("-odd id", "The text was not found.", error=True)
    pasteable = status(doctor, log.path).finding("MUTATION_FAILED")["fix"].split("\n")[-1]
    assert "The text was not found." in doctor.run(*shlex.split(pasteable)[1:]).stdout


def test_a_moved_folder_gives_the_same_answers_and_is_left_as_it_was(doctor, tmp_path):
    original = recorded_log("1.10.0/reducer")
    moved = shutil.copytree(original.parent, tmp_path / "möved folder")
    before = {path: path.stat().st_mtime_ns for path in (moved, *moved.rglob("*"))}
    here, there = (status(doctor, log).report for log in (original, moved / original.name))
    assert here["mechanisms"] == there["mechanisms"]
    assert before == {path: path.stat().st_mtime_ns for path in (moved, *moved.rglob("*"))}


def test_the_text_fits_80_columns_and_says_what_each_mechanism_did(doctor):
    text = doctor.run("status", "--static", "--session", recorded_log("1.10.0/resume-fork")).stdout
    assert all(len(line) <= 80 for line in text.split("\n") if ".jsonl" not in line)
    for words in ("1 edit or write: 1 succeeded", "3 outputs eligible", "1 applied", "1 boundary"):
        assert words in text
