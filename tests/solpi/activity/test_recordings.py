"""Every recording gives its true answers."""

import json

import pytest

from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.solpi.activity.summary import SessionActivity, read_activity
from tests.support.session_logs import (
    RECORDED_LOGS,
    events_of,
    recorded_log,
    scenario_of,
    session_status,
    truth_of,
    verdicts,
)

THEN_RUN = {
    "killed": "failed",
    "skipped-mutation-failed": "mutation_failed",
    "skipped-file-changed": "workspace_changed",
    "skipped-target-unreadable": "skipped",
    "invalid-arguments": "invalid",
}
REDUCER = {
    "applied": "applied",
    "silent-under-min-bytes": "too_short",
    "silent-not-a-diagnostic-command": "not_listed",
}
SKIPS = {"non_positive_saving": "too_small"}
FUSION_WARNINGS = {
    *("VALIDATION_TIMEOUT", "MUTATION_FAILED", "WORKSPACE_CHANGED_DURING_VALIDATION"),
    *("THEN_RUN_SKIPPED", "THEN_RUN_INVALID_ARGUMENTS"),
}
REDUCER_WARNINGS = {"REDUCER_CALL_FAILED", "REDUCER_RECEIPT_REJECTED"}
# Any scenario that is not here must be quiet.
ALARMS = {
    "0.85.1/action-fusion": FUSION_WARNINGS | {"VALIDATION_FAILED"},
    "1.10.0/action-fusion": FUSION_WARNINGS | {"THEN_RUN_FALSE_SUCCESS"},
    "0.85.1/reducer": REDUCER_WARNINGS | {"VALIDATION_FAILED"},
    "1.10.0/reducer": REDUCER_WARNINGS | {"THEN_RUN_FALSE_SUCCESS"},
    "1.10.0/occ-not-compactable": {"OCC_NOT_RESUMED"},
    "fusion-off": {"THEN_RUN_ARGUMENT_LOST"},
    "fusion-shadowed": {"THEN_RUN_ARGUMENT_LOST"},
    "occ-compaction-fails": {"OCC_NOT_RESUMED"},
    "recall-excluded": {"RECALL_UNAVAILABLE"},
    "reducer-no-auth": {"REDUCER_ROUTE_UNAVAILABLE"},
    "reducer-unavailable": {"REDUCER_ROUTE_UNAVAILABLE"},
    "reducer-timeout": {"REDUCER_CALL_FAILED"},
}


def logs_with(key):
    logs = [log for log in RECORDED_LOGS if key in truth_of(log)]
    assert logs
    return pytest.mark.parametrize("log", logs, ids=scenario_of)


def by_call(log, event_type):
    return {event.call.id: event for event in events_of(log, event_type)}


@logs_with("thenRun")
def test_each_edit_and_write_is_classed_as_it_really_went(log):
    true = {}
    for call in truth_of(log)["thenRun"]:
        outcome = THEN_RUN.get(call["truth"], call["truth"].replace("-", "_"))
        if outcome == "failed" and call["recordedMarker"] == "succeeded":
            outcome = "false_success"
        if call["tool"] != "bash":
            true[call["toolCallId"]] = outcome
    if scenario_of(log) == "0.85.1/action-fusion":
        true["call_killed"] = "succeeded"  # This Pi logs a killed shell exactly like exit 0.
    assert {call: event.outcome for call, event in by_call(log, "then_run").items()} == true


@logs_with("reducer")
def test_each_reduction_and_silent_skip(log):
    events = by_call(log, "reducer")
    for call in truth_of(log)["reducer"]:
        event = events[call["toolCallId"]]
        if call["outcome"] in REDUCER:
            assert event.outcome == REDUCER[call["outcome"]]
        elif event.detail in ("no-credentials", "timed-out-or-aborted"):
            assert call["outcome"] == "model-response-error"
        else:
            assert event.detail == call["outcome"]
        # This Pi keeps no size for a truncated output that is an error.
        has_no_size = (scenario_of(log), call["toolCallId"]) == ("0.85.1/reducer", "call_too_long")
        assert event.numbers.get("bytes") == (None if has_no_size else call["source"]["bytes"])
        assert event.object == (call["source"]["sha256"] if call["archived"] else None)


@logs_with("observations")
def test_each_observation_and_its_sends(log):
    archived = {e.object: e for e in events_of(log, "pack") if e.outcome != "eligible"}
    assert set(archived) == {true["id"] for true in truth_of(log)["observations"]}
    for true in truth_of(log)["observations"]:
        event = archived[true["id"]]
        assert (event.call.id, event.numbers["bytes"]) == (true["toolCallId"], true["bytes"])
        if "sentFull" in true:
            assert event.numbers["sent_whole"] == true["sentFull"]
            assert event.numbers["placeholders"] == true["sentPlaceholder"]


@logs_with("recalls")
def test_each_recall(log):
    events = by_call(log, "recall")
    for true in truth_of(log)["recalls"]:
        event = events[true["toolCallId"]]
        assert (event.outcome == "recalled") == (true["outcome"] != "error")
        if "bytes" in true:
            assert event.numbers == {"offset": true["offset"], "bytes": true["bytes"]}


@logs_with("occDecisions")
def test_each_decision_of_occ(log):
    true, events = truth_of(log), by_call(log, "plan")
    for decision in true["occDecisions"]:
        event = events[decision["toolCallId"]]
        if decision["compact"]:
            assert event.outcome == ("compacted" if true["reminders"] else "not_resumed")
        else:
            assert event.outcome == "skipped"
            assert event.detail == SKIPS.get(decision["reason"], "deferred")
    counts = session_status(log).mechanisms["onlineContextCompact"].counts
    assert counts["boundaries"] == len(true["occDecisions"])
    assert counts["compactions"] == true["compactions"]
    assert counts["planned_aborts"] == sum(it["compact"] for it in true["occDecisions"])
    assert counts["other_aborts"] == 0


@pytest.mark.parametrize("log", RECORDED_LOGS, ids=scenario_of)
def test_the_alarms_are_the_true_ones_and_ran_agrees_with_the_config(log):
    config = json.loads((log.parents[2] / "sol-pi.json").read_bytes())
    report = session_status(log)
    enabled = {key: config.get(key, False) for key in report.mechanisms}
    assert {key: it.ran for key, it in report.mechanisms.items()} == enabled
    true = ALARMS.get(scenario_of(log)) or ALARMS.get(log.parents[3].name, set())
    for known in (None, enabled):
        assert {code for code, level in verdicts(log, enabled=known) if level != "info"} == true


@pytest.mark.parametrize("log", RECORDED_LOGS, ids=scenario_of)
def test_the_facts_survive_json(log):
    activity = read_activity(session_at(str(log)))
    assert SessionActivity.model_validate(json.loads(json.dumps(activity.model_dump()))) == activity


def test_bytes_kept_out_is_the_sum_over_the_ledger():
    log = recorded_log("1.10.0/observation-pack")
    (ledger,) = log.parent.rglob("ledger.jsonl")
    rows = [json.loads(line) for line in ledger.read_bytes().splitlines()]
    sent = [row for row in rows if row["event"] == "placeholder"]
    assert session_status(log).mechanisms["observationPack"].counts == {
        "eligible": 12,
        "archived": 11,
        "packed": 11,
        "placeholders": len(sent),
        "bytes_kept_out": sum(row["originalBytes"] - row["placeholderBytes"] for row in sent),
        "recalled": 6,
        "unrecallable": 0,
    }
