import json

import pytest

from solpi_doctor.commands.trace import trace
from solpi_doctor.pi.target import Target
from solpi_doctor.system.errors import UsageError
from tests.support.paths import CAPTURED_PROJECT, CAPTURES
from tests.support.session_logs import Log, recorded_log

OBSERVATION = "obs_8143c30f4be952b55cd4b9e9"


def traced(name, *arguments, **options):
    target = Target(project=CAPTURED_PROJECT, agent_dir=str(CAPTURES / "1.10.0" / name / "agent"))
    return trace(target, *arguments, **options)


def steps(report):
    return [(event.type, event.tool_call_id) for event in report.events]


def test_a_compaction_in_order_with_its_codes():
    events = traced("occ-compact", types=["plan,COMPACTION"]).events
    assert [(event.outcome, event.code) for event in events] == [
        ("updated", None),
        ("compacted", None),
        ("by_occ", None),
        ("updated", None),
        ("skipped", "OCC_SKIPPED"),
    ]


@pytest.mark.parametrize(
    "typed", [OBSERVATION, "8143C3", '"OBS_8143"', "call_one", "call_recall_f"]
)
def test_an_observation_is_followed_both_ways(typed):
    report = traced("resume-fork", typed)
    assert steps(report) == [
        ("call", "call_one"),
        ("pack", "call_one"),
        ("recall", "call_recall_resumed"),
        ("recall", "call_recall_forked"),
    ]
    assert [event.inherited for event in report.events] == [True, True, True, False]
    assert [(it.id, it.integrity) for it in report.objects] == [(OBSERVATION, "verified")]


def test_a_receipt_leads_to_its_archive_and_to_the_calls_that_share_it():
    report = traced("reducer", "call_applied_failure")
    assert {call for _, call in steps(report)} == {"call_applied_failure", "call_applied_same_log"}
    assert [it.integrity for it in report.objects if "reducer/objects" in it.path] == ["verified"]


def test_an_id_is_looked_for_in_older_sessions_too(doctor):
    Log.of_project(doctor, "older").bash("wanted", "ls")
    Log.of_project(doctor, "newer").entry("label", seconds=9)
    assert doctor.json("trace", "wanted").report["session"]["id"] == "older"
    assert doctor.json("trace", "absent").codes("error") == {"NO_SESSION"}


def test_a_sessions_id_may_stand_for_the_option():
    assert traced("resume-fork", "01a2ae39-7073").session.parent is None


@pytest.mark.parametrize(
    "wrong",
    [{"evidence": "call_"}, {"types": ["calls"]}, {"search": ""}, {"session": "a", "pid": 1}],
)
def test_wrong_usage(wrong):
    with pytest.raises(UsageError):
        traced("reducer", **wrong)


def test_filters_combine_and_the_limit_keeps_the_last():
    report = traced("action-fusion", types=["error"], search="false_SUCCESS", limit=2)
    assert steps(report) == [("then_run", "call_killed"), ("then_run", "call_prints_marker")]
    assert report.matched == 4


def test_search_sees_content_without_showing_it():
    report = traced("action-fusion", search="1 TEST failed")
    assert steps(report) == [("then_run", "call_edit_fail")]
    assert "test failed" not in json.dumps(report.model_dump())


def test_content_gives_the_raw_entries(doctor):
    log = recorded_log("1.10.0/observation-pack")
    entries = doctor.json("trace", "--content", "--session", log).report["entries"]
    assert entries == [json.loads(line) for line in log.read_bytes().split(b"\n")[:-1]]
    narrowed = traced("action-fusion", "call_timeout", content=True).entries
    assert [entry["message"]["role"] for entry in narrowed] == ["assistant", "toolResult"]


def test_content_gives_the_transcript(doctor):
    log = Log.of_project(doctor)
    log.prompt("Fix it.\r\nNow.")
    log.reply(("a", "bash", {"command": "ls"}), ("b", "bash", {"command": "pwd"}))
    log.result("a", "bash", "one\n")
    log.result("b", "bash", "two\n")
    lines = doctor.run("trace", "--content").stdout.split("\n")
    assert [line.strip() for line in lines if line.startswith(("  >", "  |"))] == [
        *("| Fix it.", "| Now.", "> command: ls", "| one", "> command: pwd", "| two"),
    ]


def test_content_gives_the_arguments_of_a_call_with_a_long_id(doctor):
    Log.of_project(doctor).bash("call_" + "x" * 3000, "pwd")
    assert "> command: pwd" in doctor.run("trace", "--content").stdout


def test_a_long_call_id_is_traced_as_the_log_spells_it(tmp_path):
    log, call_id = Log(tmp_path), "call_" + "x" * 3000
    log.bash(call_id, "pwd")
    events = trace(Target(), call_id, session=str(log.path)).events
    assert [event.type for event in events] == ["call"]


def test_branches_are_marked_and_linked(tmp_path):
    log = Log(tmp_path)
    fork = log.prompt()
    log.reply()
    log.leaf = fork
    log.reply()
    events = trace(Target(), session=str(log.path)).events
    assert [(it.active, it.follows) for it in events] == [(True, None), (False, 0), (True, 0)]


def test_a_line_too_deep_to_show_is_counted_and_its_content_reported_missing(doctor):
    log = Log.of_project(doctor)
    log.reply(novel=json.loads("[" * 300 + "]" * 300))
    result = doctor.json("trace", "--content")
    assert result.report["session"]["requests"] == 1
    assert result.finding("INPUT_TOO_LARGE")["location"]["line"] == 2


def test_two_calls_with_one_id_each_show_their_own_arguments(tmp_path):
    log = Log(tmp_path)
    log.reply(("same", "bash", {"command": "one"}), ("same", "bash", {"command": "two"}))
    log.result("same", "bash", "1")
    log.result("same", "bash", "2")
    events = trace(Target(), session=str(log.path), content=True).events
    shown = [(event.arguments, event.text) for event in events if event.type == "call"]
    assert shown == [("command: one", "1"), ("command: two", "2")]
