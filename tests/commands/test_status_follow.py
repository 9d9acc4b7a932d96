"""What `status --follow` tells, poll by poll."""

import os
import shutil
import time
from datetime import UTC, datetime

import pytest

from solpi_doctor.commands.status_follow import status_follow
from solpi_doctor.pi.sessions import watch
from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.pi.target import Target
from solpi_doctor.solpi.activity.growing import GrowingLog
from solpi_doctor.solpi.activity.summary import read_activity
from tests.support.session_logs import RECORDED_LOGS, WROTE, Log, recorded_log, scenario_of

LOST = "THEN_RUN_ARGUMENT_LOST"


@pytest.fixture
def follow(doctor, monkeypatch):
    """Takes one step between polls, and gives the reports from before and after each."""
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, doctor.env[name])
    monkeypatch.setattr(watch, "_BUSY_SHARE", float("inf"))

    def run(*steps, session=None):
        reports, coming = [[]], list(steps)

        def wait(_):
            if not coming:
                return False
            coming.pop(0)()
            reports.append([])
            return True

        target = Target(project=str(doctor.project), agent_dir=str(doctor.agent))
        for report in status_follow(target, session and str(session), wait=wait):
            reports[-1].append(report)
        return reports

    return run


def news(polls):
    return [[name.split(":")[0] for report in poll for name in report.news] for poll in polls]


def codes(report):
    return {finding.code for finding in report.findings if finding.severity != "info"}


def nothing():
    pass


def silent_for(log, seconds):
    return lambda: os.utime(log.path, (time.time() - seconds,) * 2)


def test_a_cause_is_news_once_and_history_is_none(doctor, follow):
    log = Log.of_project(doctor)
    log.fused("old", WROTE)
    edit = {"path": "a", "then_run": {"command": "x"}}
    polls = follow(
        nothing,
        lambda: log.failing("told"),
        lambda: log.fused("new", WROTE),
        lambda: log.call("again", "edit", edit, WROTE),
    )
    assert codes(polls[0][0]) == {LOST}
    assert polls[1] == []
    assert news(polls) == [[], [], [], [LOST], []]


@pytest.mark.parametrize(
    ("scenario", "code"),
    [
        ("1.10.0/action-fusion", "THEN_RUN_FALSE_SUCCESS"),
        ("0.85.1/recall-excluded", "RECALL_UNAVAILABLE"),
        ("1.10.0/fusion-shadowed", LOST),
    ],
)
def test_a_log_that_does_not_exist_yet(follow, tmp_path, scenario, code):
    path = tmp_path / "later" / "log.jsonl"
    steps = (path.parent.mkdir, path.touch, lambda: shutil.copy(recorded_log(scenario), path))
    polls = follow(*steps, session=path)
    assert (polls[0][0].session, codes(polls[0][0])) == (None, set())
    assert polls[1:3] == [[], []]
    assert news(polls)[3] == [code]


def test_a_torn_last_line_is_waited_for(doctor, follow, tmp_path):
    log, whole = Log.of_project(doctor), Log(tmp_path)
    whole.fused("one", WROTE)
    data = whole.path.read_bytes().partition(b"\n")[2]
    polls = follow(lambda: log.write(data[:-30]), lambda: log.write(data[-30:]))
    assert [codes(poll[0]) for poll in polls] == [set(), set(), {LOST}]


def test_what_was_read_is_not_read_again(doctor, follow):
    log = Log.of_project(doctor)
    log.passing("one")

    def spoil_and_go_on():
        with log.path.open("r+b") as stream:
            stream.write(b"x" * log.path.stat().st_size)
        log.passing("two")

    (report,) = follow(spoil_and_go_on)[1]
    assert (codes(report), report.mechanisms["actionFusion"].counts["succeeded"]) == (set(), 2)


def test_a_log_that_is_deleted_and_written_anew_is_read_from_its_start(doctor, follow):
    log = Log.of_project(doctor)
    log.passing("one")
    polls = follow(log.path.unlink, lambda: Log.of_project(doctor).prompt())
    assert [[report.session.tool_calls for report in poll] for poll in polls] == [[1], [], [0]]


def test_it_moves_on_to_newer_sessions_of_the_project_and_keeps_an_ear_on_the_old(doctor, follow):
    first = Log.of_project(doctor, "first")
    polls = follow(
        lambda: Log(first.path.parent, "foreign", "/elsewhere").fused("one", WROTE),
        lambda: Log.of_project(doctor, "second").fused("one", WROTE),
        lambda: first.fused("one", WROTE),
    )
    ids = [[report.session.id for report in poll] for poll in polls]
    assert ids == [["first"], [], ["second"], ["first"]]
    assert news(polls) == [[], [], [LOST], [LOST]]


def test_a_named_session_is_never_left(doctor, follow):
    Log.of_project(doctor, "first")
    assert follow(lambda: Log.of_project(doctor, "second").prompt(), session="first")[1] == []


def test_what_a_fork_inherits_or_a_resumed_session_holds_is_no_news(doctor, follow):
    old = Log.of_project(doctor, "old")
    old.fused("one", WROTE)
    Log.of_project(doctor, "latest").entry("label", seconds=60)
    polls = follow(lambda: old.fork("fork", datetime.now(UTC)), old.prompt)
    assert [codes(poll[0]) for poll in polls] == [set(), {LOST}, {LOST}]
    assert news(polls) == [[], [], []]


def test_a_run_is_stranded_only_once_a_summary_has_had_its_time(doctor, follow):
    log = Log.of_project(doctor)
    polls = follow(log.boundary, log.abort, silent_for(log, 60), silent_for(log, 130), nothing)
    assert news(polls) == [[], [], [], [], ["OCC_NOT_RESUMED"], []]
    assert not any(codes(report) for poll in polls[:4] for report in poll)


def test_a_compaction_that_is_under_way_at_the_start_can_still_become_news(doctor, follow):
    log = Log.of_project(doctor)
    log.boundary()
    log.abort()
    assert news(follow(silent_for(log, 130))) == [[], ["OCC_NOT_RESUMED"]]


def test_silence_alone_makes_a_stop_a_stranding(tmp_path, monkeypatch):
    log = Log(tmp_path)
    log.boundary()
    log.abort()
    log.entry("compaction")
    growing = GrowingLog(str(log.path), str(tmp_path), "")
    written = log.path.stat().st_mtime
    outcomes = []
    for seconds in (0, 1, 5, 6):
        monkeypatch.setattr(time, "time", lambda seconds=seconds: written + seconds)
        activity = growing.poll()
        outcomes.append(activity and activity.select("plan")[0].outcome)
    assert outcomes == ["undecided", None, "not_resumed", None]


@pytest.mark.parametrize("original", RECORDED_LOGS, ids=scenario_of)
def test_reading_in_pieces_gives_what_reading_at_once_does(tmp_path, original):
    folder = shutil.copytree(original.parent, tmp_path / original.parent.name)
    path = folder / original.name
    files = {file: file.read_bytes() for file in (path, *folder.rglob("ledger.jsonl"))}
    for file in files:
        file.write_bytes(b"")
    growing = GrowingLog(str(path), str(tmp_path), "")
    for piece in range(23):
        for file, data in files.items():
            with file.open("ab") as stream:
                stream.write(data[len(data) * piece // 23 : len(data) * (piece + 1) // 23])
        os.utime(path, (piece, piece))
        activity = growing.poll()
    whole = read_activity(session_at(str(path)))
    assert (activity.tallies, activity.ran()) == (whole.tallies, whole.ran())
    assert (activity.damage, activity.ledger_damage) == (whole.damage, whole.ledger_damage)
