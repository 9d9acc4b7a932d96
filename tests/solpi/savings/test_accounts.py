"""Each mechanism's account, against true bills and against sums done by hand."""

import json
import random
import shutil
from itertools import product

import pytest
from pytest import approx

from scripts.savings.score import estimate, range_holds
from solpi_doctor.solpi.savings import meter
from tests.support.priced_logs import HEAD, INPUT, OUTPUT, READ, REPLY, WRITE, PricedLog
from tests.support.session_logs import WROTE, Log, session_status

ALONE = [
    *(f"{name}, {state}" for name in ("Fusion", "Packing", "Reducer") for state in ("on", "off")),
    "OCC, on",
]
A_RANGE = ("14", "Reducer, off")
# For 1,350 characters, and for the declaration of obs_recall.
PLACEHOLDER, DECLARED = 337.5, 100


def account(log, key="observationPack"):
    return session_status(log.path).savings[key]


@pytest.mark.parametrize("unit", ["cost", "tokens"])
@pytest.mark.parametrize(
    ("task", "comparison"),
    [case for case in (*product(("13", "14"), ALONE), ("15", "Packing, on")) if case != A_RANGE],
)
def test_the_net_is_close_to_the_true_difference(runs, task, comparison, unit):
    found = estimate(runs / task, comparison, unit)
    assert found.is_close
    assert not found.has_wrong_sign


def test_a_range_holds_the_true_difference(runs):
    task, comparison = A_RANGE
    assert range_holds(runs / task, comparison)


def test_a_log_that_was_parted_from_its_ledger_has_the_same_account(runs, tmp_path):
    for run, basis in (("P", "ran"), ("none", "would_have")):
        log = next((runs / "14" / run).glob("*.jsonl"))
        alone = session_status(shutil.copy(log, tmp_path)).savings["observationPack"]
        assert (alone.basis, alone) == (basis, session_status(log).savings["observationPack"])


@pytest.mark.parametrize("later", [3, 30])
def test_packing_keeps_out_cheap_reads_and_pays_for_the_prefix_again(tmp_path, later):
    log = PricedLog(tmp_path)
    log.read(11_000)
    log.chat(later)
    found = account(log)
    assert found.basis == "would_have"
    assert found.saved == approx((11_000 - PLACEHOLDER) * READ * (later - 2), rel=0.001)
    rewritten = PLACEHOLDER + REPLY + REPLY + 200
    declared = DECLARED * (WRITE + later * READ)
    assert found.spent == approx(rewritten * (WRITE - READ) + declared, rel=0.001)
    assert found.net == approx(found.saved - found.spent)


def test_a_cache_that_keeps_whole_blocks_misses_no_more_of_a_larger_context(tmp_path):
    log = PricedLog(tmp_path)
    log.reduced(12_000)
    for _ in range(10):
        log.cached -= 100
        log.read(200)
    found = account(log, "evidencePreservingReducer")
    assert found.saved == approx((12_000 - 500) * (WRITE + 9 * READ), rel=0.005)


def test_without_a_cache_what_is_kept_out_has_its_full_price(tmp_path):
    log = PricedLog(tmp_path)
    for tokens in (11_000, *[200] * 5):
        log.cached = 0
        log.read(tokens)
    assert account(log).saved == approx((11_000 - PLACEHOLDER) * WRITE * 3, rel=0.001)


def test_an_output_counts_only_on_its_own_branch(tmp_path):
    log = PricedLog(tmp_path)
    log.chat(1)
    start = log.leaf, log.size, log.cached
    log.read(11_000)
    log.chat(3)
    first = log.leaf, log.size, log.cached
    log.leaf, log.size, log.cached = start
    log.chat(20)
    log.leaf, log.size, log.cached = first
    log.chat(2)
    assert account(log).saved_tokens == approx((11_000 - PLACEHOLDER) * 3, rel=0.001)


def test_an_output_counts_only_until_a_compaction_drops_it(tmp_path):
    log = PricedLog(tmp_path)
    log.read(11_000)
    log.chat(4)
    kept = log.reply()
    log.entry("compaction", firstKeptEntryId=kept)
    log.size, log.cached = HEAD + 500, HEAD
    log.chat(20)
    assert account(log).saved_tokens == approx((11_000 - PLACEHOLDER) * 3, rel=0.001)


def test_no_saving_is_claimed_on_a_context_that_no_window_would_hold(tmp_path):
    log = PricedLog(tmp_path)
    for _ in range(60):
        log.reduced(12_000)
    assert 0 < account(log, "evidencePreservingReducer").saved_tokens < 60 * 184_000 / 2


def test_fusion_saves_one_read_of_the_context(tmp_path):
    log = PricedLog(tmp_path)
    log.chat(2)
    context = log.size
    log.passing("fused")
    log.reply()
    found = account(log, "actionFusion")
    assert (found.basis, found.saved) == ("ran", approx((context + REPLY - 230) * READ, rel=0.02))


@pytest.mark.parametrize(
    ("tool", "error", "fuses"), [("bash", False, 1), ("bash", True, 0), ("read", False, 0)]
)
def test_only_a_command_after_a_good_edit_would_be_fused(tmp_path, tool, error, fuses):
    log = PricedLog(tmp_path)
    log.call("a", "write", {"path": "a.py"}, WROTE, error=error)
    log.call("b", tool, {"command": "ls"}, "ok")
    log.reply()
    assert round(account(log, "actionFusion").saved_tokens / HEAD) == fuses


def test_a_reducer_that_saved_nothing_shows_its_loss(tmp_path):
    log = PricedLog(tmp_path)
    log.chat(1)
    usage = {"input": 7000, "output": 1000}
    log.journal("provider_response", provider="mock", model="main", usage=usage)
    log.journal("fallback", reason="invalid-json", usage=usage)
    log.reply()
    found = account(log, "evidencePreservingReducer")
    assert (found.saved_tokens, found.net_tokens, found.net_is_at_least) == (0, -8000, False)
    assert found.net == approx(-7000 * INPUT - 1000 * OUTPUT)


def with_builds(log, tokens):
    for number in range(3):
        log.call(f"b{number}", "bash", {"command": "pytest"}, "x" * 4 * tokens)
    log.chat(10)
    return log


def test_a_reducer_whose_receipts_would_decide_gets_a_range_and_no_figure(doctor):
    log = with_builds(PricedLog.of_project(doctor, "s1"), 1300)
    found = account(log, "evidencePreservingReducer")
    least, most = found.share_between
    assert (found.basis, found.net, found.net_tokens) == ("unknown", None, None)
    carried = sum(WRITE + later * READ for later in (9, 10, 11))
    doubt = (620 * carried + 3 * 215 * OUTPUT) / 3
    assert (most - least) / 2 * session_status(log.path).usage.cost == approx(doubt, rel=0.01)
    said = " ".join(doctor.run("status", "--since", "2000-01-01").stdout.split())
    assert f"would have been {least:+.0%} to {most:+.0%} of the bill" in said


@pytest.mark.parametrize(("tokens", "is_advised"), [(1200, False), (1600, True)])
def test_a_range_with_a_gain_and_a_loss_gives_no_advice(doctor, tokens, is_advised):
    for number in range(5):
        with_builds(PricedLog.of_project(doctor, f"s{number}"), tokens).chat(40)
    report = doctor.json("status", "--since", "2000-01-01").report
    least, most = report["savings"]["evidencePreservingReducer"]["share_between"]
    assert (least < 0 < most) != is_advised
    assert report["advice"]["config"]["evidencePreservingReducer"] == is_advised


def test_a_reducer_that_would_take_long_logs_gets_a_figure(tmp_path):
    found = account(with_builds(PricedLog(tmp_path), 12_000), "evidencePreservingReducer")
    assert (found.basis, found.share_between) == ("would_have", None)


def test_occ_that_only_declared_its_tool_is_a_loss_and_occ_that_was_off_is_unknown(tmp_path):
    log = PricedLog(tmp_path)
    log.reply()
    off = account(log, "onlineContextCompact")
    assert (off.basis, off.net, off.net_tokens) == ("unknown", None, None)
    log.occ_state()
    log.reply()
    on = account(log, "onlineContextCompact")
    assert (on.basis, on.saved) == ("ran", 0)
    assert on.net < 0


def test_without_prices_there_is_no_money(tmp_path):
    log = Log(tmp_path)
    log.reply(usage={"input": 1000})
    found = account(log)
    assert (found.saved, found.spent, found.net) == (None, None, None)
    assert found.net_tokens < 0


def test_a_session_past_the_limit_has_a_bill_and_no_account(tmp_path, monkeypatch):
    monkeypatch.setattr(meter, "MOST_REPLAYED_ENTRIES", 10)
    log = PricedLog(tmp_path)
    log.chat(6)
    report = session_status(log.path)
    assert (report.usage.requests, report.sessions_too_long) == (6, 1)
    assert {found.basis for found in report.savings.values()} == {"unknown"}


def test_any_numbers_and_any_tree_give_a_report(runs, doctor):
    chance = random.Random(0)
    lines = next((runs / "14" / "O").glob("*.jsonl")).read_text().splitlines()
    odd = [0, 1e-300, 0.5, 1, 5000, 2**53]
    for number in range(8):
        _, *entries = map(json.loads, lines)
        log = Log.of_project(doctor, f"s{number}")
        for at, entry in enumerate(entries):
            usage = entry.get("message", entry).get("usage", {})
            for numbers in (usage, usage.get("cost", {})):
                for key in numbers.keys() - {"cost"}:
                    numbers[key] = chance.choice(odd) if chance.random() < 0.3 else numbers[key]
            if chance.random() < 0.1:
                entry["parentId"] = chance.choice([None, entries[chance.randrange(at + 1)]["id"]])
            entry["firstKeptEntryId"] = chance.choice(entries)["id"]
            log.write(entry)
    assert doctor.json("status", "--since", "2000-01-01").report["advice"]
    assert "What each mechanism saved" in doctor.run("status", "--since", "2000-01-01").stdout
