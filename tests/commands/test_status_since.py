"""`status --since`: many sessions, each entry once."""

import json
import shutil
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from solpi_doctor.commands.status_since import status_since
from solpi_doctor.pi.target import Target
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.moments import past_moment
from tests.support.paths import CAPTURES
from tests.support.session_logs import RECORDED_LOGS, WROTE, Log, truth_of

NEW_YEAR = datetime(2026, 1, 1, 12, tzinfo=UTC)
DAY = 24 * 3600


@pytest.fixture
def since(doctor, monkeypatch):
    for name in ("HOME", "PATH"):
        monkeypatch.setenv(name, doctor.env[name])
    target = Target(project=str(doctor.project), agent_dir=str(doctor.agent))
    return lambda when="2000-01-01", **more: status_since(target, when, **more)


def fusion(report):
    return {key: count for key, count in report.mechanisms["actionFusion"].counts.items() if count}


def true_totals():
    """From each recording's true answers and its raw files. A fork repeats its parent's answers."""
    true, entries = Counter(), {}
    for scenario in {log.parents[3] for log in RECORDED_LOGS}:
        truths = [truth_of(log) for log in RECORDED_LOGS if log.is_relative_to(scenario)]

        def once(key, truths=truths):
            return {row["toolCallId"]: row for truth in truths for row in truth.get(key, ())}

        for call in once("thenRun").values():
            true["edits"] += call["tool"] != "bash"
            true["lost"] += call["truth"] == "lost"
            true["commands run"] += call["tool"] != "bash" and bool(call["commandRan"])
        for call_id, call in once("reducer").items():
            is_fused = call["tool"] != "bash" and call_id not in once("thenRun")
            true.update({"edits": is_fused, "commands run": is_fused})
        true["archived"] += len(once("observations"))
        true["recalled"] += sum(row["outcome"] != "error" for row in once("recalls").values())
        true["applied"] += sum(row["outcome"] == "applied" for row in once("reducer").values())
        true["compactions"] += truths[0].get("compactions", 0)
    for ledger in CAPTURES.glob("*/*/agent/**/ledger.jsonl"):
        for row in map(json.loads, ledger.read_bytes().splitlines()):
            if row["event"] == "placeholder":
                true["kept out"] += row["originalBytes"] - row["placeholderBytes"]
    for log in RECORDED_LOGS:
        lines = log.read_bytes().split(b"\n")[:-1]
        entries |= {(entry["id"], entry["timestamp"]): entry for entry in map(json.loads, lines)}
    for message in (entry.get("message", {}) for entry in entries.values()):
        true["tool calls"] += message.get("role") == "toolResult"
        true["boundaries"] += (message.get("details") or {}).get("boundary") is True
        if message.get("role") == "assistant":
            true["tokens"] += message["usage"]["totalTokens"]
    return true


def test_the_totals_of_all_recordings_are_the_sum_of_their_true_answers(doctor):
    for folder in {log.parent for log in RECORDED_LOGS}:
        shutil.copytree(folder, doctor.agent / "sessions" / folder.name, dirs_exist_ok=True)
    result = doctor.json("status", "--since", "2000-01-01", "--all-projects")
    period, mechanisms = result.report["period"], result.report["mechanisms"]
    fused, packing, reducer, occ = (mechanism["counts"] for mechanism in mechanisms.values())
    assert true_totals() == {
        "edits": fused["calls"],
        "lost": fused["lost"],
        "commands run": period["use"]["actionFusion"]["fired"],
        "archived": packing["archived"],
        "recalled": packing["recalled"],
        "kept out": packing["bytes_kept_out"],
        "applied": reducer["applied"],
        "boundaries": occ["boundaries"],
        "compactions": occ["compactions"],
        "tool calls": period["tool_calls"],
        "tokens": period["tokens"],
    }
    assert period["sessions"] == len(RECORDED_LOGS)
    assert sum(day["requests"] for day in period["days"]) == period["requests"]
    text = doctor.run("status", "--since", "2000-01-01", "--all-projects").stdout
    assert all(len(line) <= 80 for line in text.split("\n") if ".jsonl" not in line)
    assert "#" * 16 in text


@pytest.mark.parametrize("deleted", [(), ("a",), ("b",), ("a", "b")])
def test_copied_history_counts_once_whichever_logs_are_left(doctor, since, deleted):
    logs = {"a": Log.of_project(doctor, "a")}
    logs["a"].fused("lost", WROTE)
    for name, parent in (("b", "a"), ("c", "b"), ("d", "b")):
        logs[name] = logs[parent].fork(name, NEW_YEAR + timedelta(hours=len(logs)))
        logs[name].passing(name)
    for name in deleted:
        logs[name].path.unlink()
    report = since()
    assert fusion(report) == {"calls": 4, "succeeded": 3, "lost": 1}
    assert [len(finding.evidence) for finding in report.findings] == [1]


def test_a_copy_of_a_log_adds_nothing(doctor, since):
    log = Log.of_project(doctor)
    log.packed("big", saved=900)
    shutil.copy(log.path, log.path.with_name("export.jsonl"))
    report = since()
    assert (report.period.sessions, report.period.requests) == (1, 1)
    assert report.mechanisms["observationPack"].counts["bytes_kept_out"] == 900


def test_a_session_is_cut_at_the_start_of_the_period_and_split_by_day(doctor, since):
    log = Log.of_project(doctor, start=NEW_YEAR)
    log.fused("too early", WROTE)
    object_id = log.packed("big", saved=900)
    for calls in (1, 2):
        log.entry("label", seconds=DAY)
        log.ledger("placeholder", object_id, originalBytes=1000, placeholderBytes=100)
        for _ in range(calls):
            log.passing("call")
    report = since("2026-01-02T06:00Z")
    assert report.findings == ()
    assert [day.fired["actionFusion"] for day in report.period.days] == [1, 2]
    packing = report.mechanisms["observationPack"].counts
    assert (packing["packed"], packing["bytes_kept_out"]) == (0, 1800)


def test_days_are_local(doctor):
    Log.of_project(doctor, start=NEW_YEAR + timedelta(hours=8)).reply()
    doctor.env["TZ"] = "CST-8"
    period = doctor.json("status", "--since", "2026-01-02").report["period"]
    assert (period["since"], period["days"][0]["date"]) == (
        "2026-01-01T16:00:00.000Z",
        "2026-01-02",
    )


def test_each_fault_comes_once_with_its_sessions(doctor, since):
    for hour, name in enumerate("abc"):
        log = Log.of_project(doctor, name, start=NEW_YEAR + timedelta(hours=hour))
        log.failing("made up for")
        log.passing("again")
        if name != "b":
            log.fused("lost", WROTE)
            log.write(b"not JSON\n")
    report = since()
    assert [(found.code, found.evidence) for found in report.findings] == [
        ("THEN_RUN_ARGUMENT_LOST", ("c", "a")),
        ("SESSION_LOG_DAMAGED", ("c", "a")),
    ]
    assert report.findings[0].message.startswith("In 2 sessions: 2 calls")
    assert report.mechanisms["onlineContextCompact"].ran is None
    assert report.period.use["actionFusion"].model_dump() == {
        "eligible": 8,
        "fired": 6,
        "fell_back": 2,
    }


def test_an_empty_period_is_no_all_clear(doctor, since):
    assert [found.code for found in since().findings] == ["NO_SESSION"]
    Log.of_project(doctor).reply()
    (found,) = since("1h").findings
    assert (found.code, found.severity) == ("NO_SESSION", "warning")


@pytest.mark.parametrize(
    ("typed", "hours"),
    [("12h", 12), ("30d", 720), (" 2 Weeks ago", 336), ("2026-01-01t18:00+08:00", 2)],
)
def test_the_ways_to_say_when(typed, hours):
    assert NEW_YEAR - past_moment(typed, NEW_YEAR) == timedelta(hours=hours)


@pytest.mark.parametrize(
    "typed", ["", "30", "1m", "-3d", "2026-13-01", "9" * 30 + "d", "2999-01-01"]
)
def test_what_is_no_time_in_the_past(typed):
    with pytest.raises(UsageError):
        past_moment(typed, NEW_YEAR)
