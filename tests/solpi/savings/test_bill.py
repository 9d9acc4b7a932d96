"""The bill is the sum of what the logs record."""

import json
from collections import Counter

import pytest

from tests.support.session_logs import RECORDED_LOGS, Log, scenario_of, session_status

KINDS = {
    "input": "input",
    "cacheRead": "cache_read",
    "cacheWrite": "cache_write",
    "output": "output",
}


def used(fresh=0, read=0, written=0, output=0, cost=0.0):
    tokens = {"input": fresh, "cacheRead": read, "cacheWrite": written, "output": output}
    return tokens | {"totalTokens": sum(tokens.values()), "cost": {"input": cost, "total": cost}}


def recorded_in(log):
    """Every `usage` of an entry or a message, and that of each reply of the reducer's model."""
    total = Counter()
    for entry in map(json.loads, log.read_bytes().split(b"\n")[:-1]):
        data = entry.get("data", {})
        reply = data if data.get("kind") == "provider_response" else {}
        for usage in filter(
            None, (at.get("usage") for at in (entry, entry.get("message", {}), reply))
        ):
            total.update({ours: usage[theirs] for theirs, ours in KINDS.items()})
    return total


@pytest.mark.parametrize("log", RECORDED_LOGS, ids=scenario_of)
def test_the_bill_of_each_recording(log):
    usage = session_status(log).usage
    assert {kind: getattr(usage, kind) for kind in KINDS.values()} == recorded_in(log)
    assert (usage.cost, usage.unit) == (None, "tokens")


def test_every_kind_of_request_is_billed_once(tmp_path):
    log = Log(tmp_path)
    log.reply(("a", "agent", {}), usage=used(10, 200, 30, 4, cost=1))
    log.result("a", "agent", "done", usage=used(5, cost=2))
    reduced = {"input": 700, "output": 70}
    log.journal("provider_response", provider="cheap", model="small", usage=reduced)
    log.journal("applied", usage=reduced)
    log.entry("compaction", usage=used(50, output=5, cost=4))
    log.entry("branch_summary", usage=used(60, cost=8), fromHook=True)
    log.entry("usage", provider="mock", model="main", usage=used(read=9, cost=16))
    usage = session_status(log.path).usage
    assert {(line.model, line.purpose): (line.tokens, line.cost) for line in usage.models} == {
        ("mock/main", "conversation"): (244, 1),
        (None, "other"): (5, 2),
        ("cheap/small", "reducer"): (770, None),
        ("mock/main", "summary"): (55, 4),
        (None, "summary"): (60, 8),
        ("mock/main", "other"): (9, 16),
    }
    assert (usage.requests, usage.cost, usage.unit) == (6, 31, "money")


def test_a_log_without_tokens_has_no_bill_rather_than_one_of_nothing(tmp_path):
    log = Log(tmp_path)
    log.reply()
    assert session_status(log.path).usage is None


@pytest.mark.parametrize("odd", ["7", -7, None, [7], 1e300])
def test_an_odd_number_costs_only_itself(tmp_path, odd):
    log = Log(tmp_path)
    log.reply(usage=used(10, output=5, cost=2) | {"cacheRead": odd})
    log.reply(usage=used(10) | {"cost": {"total": odd}})
    log.journal("provider_response", usage={"input": 3, "output": odd})
    report = session_status(log.path)
    assert (report.usage.tokens, report.usage.cost) == (28, 2)
    assert bool(report.findings) == isinstance(odd, str | list)


def test_what_a_fork_copied_and_what_is_too_old_are_left_out(doctor):
    log = Log.of_project(doctor)
    log.reply(usage=used(1000, cost=100))
    log.reply(seconds=10 * 86_400, usage=used(10, cost=1))
    log.fork("fork").reply(usage=used(20, cost=2))
    usage = doctor.json("status", "--since", "2026-01-05").report["usage"]
    assert (usage["requests"], usage["input"], usage["cost"]) == (2, 30, 3)


@pytest.mark.parametrize(
    ("provider", "login", "title"),
    [
        ("anthropic", "api_key", "The bill: $12.50 for 1,500 tokens"),
        ("openrouter", "oauth", "The bill: $12.50 for 1,500 tokens"),
        ("anthropic", "oauth", "The bill: 1,500 tokens, on a subscription (anthropic)"),
    ],
)
def test_a_subscription_leads_with_tokens_also_in_a_bundle(doctor, provider, login, title):
    log = Log.of_project(doctor)
    log.reply(provider=provider, model="m" * 60, usage=used(1500, cost=12.5))
    (doctor.agent / "auth.json").write_text(json.dumps({provider: {"type": login, "key": "k"}}))
    bundle = str(doctor.project / "bundle.json")
    doctor.run("bundle", "--static", "--out", bundle)
    for shown in (doctor.run("status", "--static"), doctor.run("status", "--from", bundle)):
        assert title in shown.stdout.splitlines()
