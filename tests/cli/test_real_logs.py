"""What people's own logs hold, beyond the recordings of SoL-Pi's first release."""

import os
import re
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from solpi_doctor.commands.trace import trace
from solpi_doctor.pi.target import Target
from tests.support.install import LATER_STAND_IN, STAND_IN, write
from tests.support.paths import CAPTURES
from tests.support.programs import PaperInstall
from tests.support.session_logs import WROTE, Log, events_of, recorded_log, session_status, verdicts

SOLPI_0_1_1 = CAPTURES / "solpi-0.1.1"
NEW_YEAR = datetime(2026, 1, 1, tzinfo=UTC)
POINTER = "EARLIER_SESSION_FAILED"


def test_a_failed_edit_with_no_then_run_is_counted_and_marked(tmp_path):
    log = Log(tmp_path)
    log.call("good", "edit", {"path": "a"}, WROTE)
    log.call("bad", "edit", {"path": "a"}, "Could not find the text", error=True)
    log.call("made up", "obs_recall", {"id": "x"}, "Unknown observation id: x", error=True)
    report = session_status(log.path)
    assert report.session.errors == 2
    assert report.mechanisms["actionFusion"].counts["plain_failed"] == 1
    failures = trace(Target(), session=str(log.path), types=["error"]).events
    assert [(event.tool_call_id, event.failed) for event in failures] == [
        ("bad", True),
        ("made up", True),
    ]


@pytest.mark.parametrize("header", [{}, {"parentSession": "other.jsonl"}])
def test_a_header_that_is_newer_than_the_entries_gives_way_to_them(tmp_path, header):
    log = Log(tmp_path, timestamp="2026-01-01T16:57:00.000Z", **header)
    log.entry("model_change", seconds=60)
    log.reply(seconds=60)
    session = session_status(log.path).session
    assert (session.started[11:16], session.updated[11:16]) == ("00:01", "00:02")


def test_requests_are_by_model_and_a_trace_has_its_dates(doctor):
    log = Log.of_project(doctor)
    for model in ("a", "b", "b", "c"):
        log.reply(seconds=20 * 3600, model=model, usage={"totalTokens": 10})
    models = session_status(log.path).session.models
    assert [(use.model, use.requests, use.tokens) for use in models] == [
        ("mock/b", 2, 20),
        ("mock/a", 1, 10),
        ("mock/c", 1, 10),
    ]
    assert "mock/b  2 requests, 20 tokens" in doctor.run("status", "--static").stdout
    for options in ([], ["--content"]):
        dates = re.findall(r"(?m)^ *2026-01-0(\d)", doctor.run("trace", *options).stdout)
        assert dates == ["1", "2", "3", "4"]


@pytest.mark.parametrize(
    ("message", "kind"),
    [
        ('429 {"type":"error","error":{"type":"rate_limit_error"}}', "rate_limit"),
        ("You have hit your ChatGPT usage limit.", "rate_limit"),
        ("Request timed out.", "timeout"),
        ("The operation was aborted due to timeout", "timeout"),
        ("401 Incorrect API key provided", "login"),
        ("400 prompt is too long: 200429 tokens > 200000 maximum", "context_full"),
        ("529 Overloaded", "server"),
        ("Connection error.", "network"),
        ("400 Bad Request", "other"),
    ],
)
def test_a_failed_request_has_a_kind(tmp_path, message, kind):
    log = Log(tmp_path)
    log.reply(stopReason="error", errorMessage=message)
    assert session_status(log.path).session.models[0].failed == {kind: 1}


def test_text_counts_failed_requests_by_kind(doctor):
    log = Log.of_project(doctor)
    for message in ("429", "429", "Request timed out."):
        log.reply(stopReason="error", errorMessage=message)
    assert "3 failed: 2 rate limit or quota, 1 timeout" in doctor.run("status", "--static").stdout


def session_on_day(doctor, day):
    log = Log.of_project(doctor, f"day{day}", start=NEW_YEAR + timedelta(days=day))
    log.prompt()
    return log


def test_status_and_a_bundle_point_to_a_loss_in_an_earlier_session(doctor, tmp_path):
    session_on_day(doctor, 1).fused("lost", WROTE)
    session_on_day(doctor, 2)
    session_on_day(doctor, 3)
    written = doctor.json("bundle", "--static", "--out", tmp_path / "bundle.json")
    here = doctor.json("status", "--static")
    for result in (here, written, doctor.json("status", "--from", tmp_path / "bundle.json")):
        found = result.finding(POINTER)
        assert (found["severity"], found["subject"]) == ("warning", "THEN_RUN_ARGUMENT_LOST")
        assert found["evidence"] == ["day1"]
    (command,) = here.finding(POINTER)["remedies"][0]["commands"]
    assert doctor.json(*command.split()[1:]).codes("error") == {"THEN_RUN_ARGUMENT_LOST"}


@pytest.mark.parametrize(
    ("day", "happens", "options", "severities"),
    [
        (2, lambda log: log.passing("works"), [], ["info"]),
        (2, lambda log: log.fused("lost again", WROTE), [], []),
        (2, Log.reply, ["--session", "day2"], []),
        (9, Log.reply, [], []),
    ],
)
def test_when_the_pointer_is_not_needed(doctor, day, happens, options, severities):
    session_on_day(doctor, 1).fused("lost", WROTE)
    happens(session_on_day(doctor, day))
    pointers = doctor.json("status", "--static", *options).findings(POINTER)
    assert [found["severity"] for found in pointers] == severities


def test_a_summary_request_that_failed_is_a_failed_compaction(doctor):
    result = doctor.json("status", "--static", "--session", SOLPI_0_1_1 / "summary-fails.jsonl")
    assert result.finding("OCC_COMPACTION_FAILED")["severity"] == "warning"
    counts = result.report["mechanisms"]["onlineContextCompact"]["counts"]
    assert (counts["failed"], counts["skipped"], counts["not_resumed"]) == (1, 0, 0)


@pytest.mark.parametrize("name", ["long-pass-with-occ", "long-pass-then-failure"])
def test_a_long_reduced_pass_succeeded_once_the_log_shows_that_failures_are_marked(name):
    assert events_of(SOLPI_0_1_1 / f"{name}.jsonl", "then_run")[0].outcome == "succeeded"


@pytest.mark.parametrize(
    ("is_fixed", "hours_after_install", "outcome"),
    [(True, 1, "succeeded"), (True, -1, "unconfirmed"), (False, 1, "unconfirmed")],
)
def test_a_solpi_with_the_fix_vouches_for_the_sessions_since_it_was_installed(
    doctor, is_fixed, hours_after_install, outcome
):
    PaperInstall(doctor)
    solpi = shutil.copytree(STAND_IN, doctor.agent / "kit")
    write(doctor.agent / "settings.json", {"packages": ["kit"]})
    if is_fixed:
        shutil.copytree(LATER_STAND_IN, solpi, dirs_exist_ok=True, copy_function=shutil.copy)
    log = Log.of_project(doctor, start=datetime.now(UTC) + timedelta(hours=hours_after_install))
    recorded = (SOLPI_0_1_1 / "long-pass-then-failure.jsonl").read_bytes().splitlines(keepends=True)
    log.write(b"".join(recorded[1:-3]))
    for mode in (["--static"], ["--since", "2000-01-01"]):
        counts = doctor.json("status", *mode).report["mechanisms"]["actionFusion"]["counts"]
        assert (counts["calls"], counts[outcome]) == (1, 1)


def test_settings_edited_in_place_since_a_session_end_the_vouching(doctor):
    """As on Windows, the edit moves the time of modification and leaves st_ctime behind."""
    PaperInstall(doctor)
    solpi = shutil.copytree(STAND_IN, doctor.agent / "kit")
    shutil.copytree(LATER_STAND_IN, solpi, dirs_exist_ok=True, copy_function=shutil.copy)
    write(doctor.agent / "settings.json", {"packages": ["kit"]})
    start = datetime.now(UTC) + timedelta(hours=1)
    edited = start.timestamp() + 60
    os.utime(doctor.agent / "settings.json", (edited, edited))
    recorded = (SOLPI_0_1_1 / "long-pass-then-failure.jsonl").read_bytes().splitlines(keepends=True)
    Log.of_project(doctor, start=start).write(b"".join(recorded[1:-3]))
    counts = doctor.json("status", "--static").report["mechanisms"]["actionFusion"]["counts"]
    assert (counts["calls"], counts["unconfirmed"]) == (1, 1)


@pytest.mark.parametrize(
    ("scenario", "key", "subject"),
    [
        ("reducer", "sourceBytes", "session log"),
        ("reducer", "totalTokens", "session log"),
        ("occ-compact", "tokensBefore", "session log"),
        ("observation-pack", "offset", "session log"),
        ("observation-pack", "originalBytes", "ledger"),
    ],
)
def test_numbers_rewritten_as_strings_are_a_warning(tmp_path, scenario, key, subject):
    original = recorded_log(f"0.85.1/{scenario}")
    folder = shutil.copytree(original.parent, tmp_path / "copy")
    for path in folder.rglob("*.jsonl"):
        path.write_bytes(re.sub(rb'("%b":)(\d+)' % key.encode(), rb'\1"\2"', path.read_bytes()))
    findings = session_status(folder / original.name).findings
    (found,) = (found for found in findings if found.code == "SESSION_LOG_DAMAGED")
    assert (found.severity, found.subject) == ("warning", subject)
    assert "A number is not written as one" in found.message


def test_a_number_that_a_provider_left_out_is_no_damage(tmp_path):
    log = Log(tmp_path)
    for usage in (None, {}, {"totalTokens": None}, {"totalTokens": 1.5}):
        log.reply(usage=usage)
    assert verdicts(log.path) == set()


def test_each_finding_has_its_own_id_which_more_of_the_same_leaves_alone(tmp_path):
    log = Log(tmp_path)
    log.failing("made up for", command="other")
    log.passing("again", command="other")
    log.failing("failed")
    log.fused("lost", WROTE)
    before = [found.id for found in session_status(log.path).findings]
    log.call("lost too", "edit", {"then_run": {"command": "check"}}, WROTE)
    assert [found.id for found in session_status(log.path).findings] == before
    assert len(set(before)) == 3
