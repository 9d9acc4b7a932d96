"""The advice, and a mechanism that lost over a period."""

import json

import pytest
from pytest import approx

from tests.support.priced_logs import PricedLog

PACK, REDUCER, OCC = "observationPack", "evidencePreservingReducer", "onlineContextCompact"
SINCE = ("status", "--since", "2000-01-01")


def month(doctor, play, sessions=5, **config):
    if config:
        (doctor.agent / "sol-pi.json").write_text(json.dumps({"version": 1} | config))
    for number in range(sessions):
        play(PricedLog.of_project(doctor, f"s{number}"))
    return doctor.json(*SINCE)


@pytest.fixture(autouse=True)
def agent_folder(doctor):
    doctor.agent.mkdir(parents=True, exist_ok=True)


def long_read(log):
    log.read(11_000)
    log.chat(30)


def long_test_log(log):
    log.bash("t", "pytest", "x" * 44_000, error=True)
    log.chat(30)


def idle_occ(log):
    log.occ_state()
    log.chat(5)


def late_reduction(model):
    def play(log):
        log.reduced(1200, model)
        log.reply()

    return play


def test_someone_without_solpi_gets_a_config_that_solpi_accepts(doctor):
    report = month(doctor, long_read).report
    advice = report["advice"]
    assert (advice["changes"], advice["logs_go_to"]) == ([PACK], None)
    assert advice["config"]["cacheWriteReadRatio"] == 12.5
    assert advice["net"] == approx(report["savings"][PACK]["net"])
    text = doctor.run(*SINCE).stdout
    assert "Install SoL-Pi and turn on ObservationPack." in text
    assert text.count("would have acted the same") == 1
    (doctor.agent / "sol-pi.json").write_text(text[text.index("{") : text.index("}") + 1])
    assert doctor.json("check-config").codes("error") == set()


def test_where_nothing_would_pay_nothing_is_advised(doctor):
    assert month(doctor, lambda log: log.chat(5)).report["advice"]["changes"] == []
    assert "SoL-Pi would not pay here" in doctor.run(*SINCE).stdout


def test_too_few_sessions_give_no_advice_and_no_warning(doctor):
    result = month(doctor, idle_occ, sessions=4, **{OCC: True})
    assert result.report["advice"] is None
    assert result.finding("MECHANISM_COSTS_MORE")["severity"] == "info"


@pytest.mark.parametrize(("is_on", "severity"), [(True, "warning"), (False, "info")])
def test_a_loss_is_a_warning_while_the_mechanism_is_on(doctor, is_on, severity):
    result = month(doctor, idle_occ, **{OCC: is_on})
    found = result.finding("MECHANISM_COSTS_MORE")
    assert (found["subject"], found["severity"]) == (OCC, severity)
    assert result.report["advice"]["config"][OCC] is False


def test_the_reducer_is_advised_only_with_where_it_sends_logs(doctor):
    route = {f"{REDUCER}Provider": "far", f"{REDUCER}Model": "away"}
    advice = month(doctor, long_test_log, **route).report["advice"]
    assert (advice["changes"], advice["logs_go_to"]) == ([REDUCER], "far/away")
    assert "sends your build and test logs to far/away" in doctor.run(*SINCE).stdout


def test_what_two_mechanisms_would_both_remove_counts_once(doctor):
    def play(log):
        log.bash("t", "pytest", "x" * 44_000)
        log.chat(30)

    report = month(doctor, play).report
    nets = [report["savings"][key]["net"] for key in (PACK, REDUCER)]
    assert min(nets) > 0
    assert report["advice"]["net"] == approx(max(nets))


@pytest.mark.parametrize(("model", "is_blamed"), [("main", True), ("small", False)])
def test_the_reducer_is_not_blamed_for_a_price_that_was_assumed(doctor, model, is_blamed):
    result = month(doctor, late_reduction(model), **{REDUCER: True})
    found = result.report["savings"][REDUCER]
    assert (found["net"] < 0, found["net_is_at_least"]) == (True, not is_blamed)
    assert ("MECHANISM_COSTS_MORE" in result.codes()) == is_blamed
    assert result.report["advice"]["config"][REDUCER] != is_blamed


def test_what_a_fork_copied_is_saved_once_and_its_own_requests_too(doctor):
    log = PricedLog.of_project(doctor)
    long_read(log)
    before = doctor.json(*SINCE).report["savings"][PACK]["saved_tokens"]
    fork = log.fork("fork")
    fork.reply(usage={"input": log.size, "output": 1})
    after = doctor.json(*SINCE).report["savings"][PACK]["saved_tokens"]
    assert after == approx(before * 29 / 28, rel=0.001)


def test_without_solpi_only_the_bill_is_given(doctor):
    month(doctor, long_read)
    report = doctor.json(*SINCE, "--without-solpi").report
    assert (report["savings"], report["advice"], report["usage"]["requests"]) == ({}, None, 155)


def test_gains_and_losses_lie_on_two_sides_of_one_axis_within_80_columns(doctor, runs):
    for run in ("R", "O"):
        for log in (runs / "14" / run).glob("*.jsonl"):
            PricedLog.of_project(doctor, run).write(log.read_bytes().partition(b"\n")[2])
    doctor.env["COLUMNS"] = "80"
    text = doctor.run(*SINCE).stdout
    lines = text[text.index("The bill") :].splitlines()
    bars = {line.split()[0]: line for line in reversed(lines) if "|" in line}
    assert bars["OCC"].endswith("#|")
    assert "|#" in bars["Reducer"]
    assert bars["OCC"].index("|") == bars["Reducer"].index("|")
    assert max(map(len, lines)) <= 80


def test_a_bundle_gives_the_same_account(doctor, runs):
    log, bundle = str(next((runs / "14" / "R").glob("*.jsonl"))), str(doctor.project / "b.json")
    doctor.run("bundle", "--static", "--session", log, "--out", bundle)
    here = doctor.json("status", "--static", "--session", log).report
    there = doctor.json("status", "--from", bundle).report
    assert here["savings"][REDUCER]["net"] > 0
    assert (there["usage"], there["savings"]) == (here["usage"], here["savings"])
