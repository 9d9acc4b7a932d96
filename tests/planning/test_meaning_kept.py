"""A plan keeps what the user meant. The search runs on real files here, and starts no Pi."""

import json
import os
import re
from dataclasses import replace
from itertools import islice
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solpi_doctor.checks.diagnosis import run_checks
from solpi_doctor.examine.budget import Budget
from solpi_doctor.examine.install_files import read_install
from solpi_doctor.examine.reading import read
from solpi_doctor.pi.target import Target
from solpi_doctor.planning.keeping import dilemma
from solpi_doctor.planning.search import Goal, PlanSearch
from tests.support.install import LATER_STAND_IN, NEWEST_PI, Install, extension, tool, write

REDUCER = "evidencePreservingReducer"
PROVIDER, MODEL = f"{REDUCER}Provider", f"{REDUCER}Model"
READING = ["read", "grep", "find", "ls"]
# A careful user's: a model that only reads, a proxy, and a reducer on this machine.
SETTINGS = {
    "defaultTools": READING,
    "httpProxy": "http://127.0.0.1:7890",
    "defaultProvider": "local",
    "defaultModel": "big",
    "enabledModels": ["local/big"],
    "shellPath": "/bin/bash",
    "shellCommandPrefix": "ulimit -f 0",
    "sessionDir": "~/sessions",
    "extensions": ["-extensions/risky.ts"],
    "skills": ["~/skills"],
    "prompts": ["~/prompts"],
    "themes": ["~/themes"],
    "httpIdleTimeoutMs": 30000,
    "websocketConnectTimeoutMs": 5000,
    "lastChangelogVersion": "1.0.0",
    "retry": {"provider": {"timeoutMs": 9000}},
    "compaction": {"reserveTokens": 8000, "keepRecentTokens": 20000},
}
CONFIG = {
    "version": 1,
    "actionFusion": True,
    "observationPack": True,
    "onlineContextCompact": True,
    "cacheWriteReadRatio": 10,
    REDUCER: True,
    PROVIDER: "local",
    MODEL: "small",
}
MISTAKES = {
    "in quotes": json.dumps,
    "in a list": lambda value: [value],
    "in an object": lambda value: {"value": value},
    "with commas": lambda value: ",".join(map(str, value)) if isinstance(value, list) else "x,y",
    "cut short": lambda value: str(value).rpartition("//")[2],
    "null": lambda _: None,
    "true": lambda _: True,
    "false": lambda _: False,
    "a number": lambda _: 7,
    "empty": lambda _: "",
}
TYPOS = {
    "misspelt": lambda key: key[:-2] + key[-1],
    "in lower case": str.lower,
    "negated": lambda key: f"no_{key}",
    "another word": lambda key: key.replace(REDUCER, "logSummary") + "Name",
}


class Plan:
    def __init__(self, search):
        best = search.best()
        self.settings, self.config = (
            json.loads(best.setup.draft_of(f"{best.setup.locations.agent_dir}/{name}").data)
            for name in ("settings.json", "sol-pi.json")
        )
        self.facts, self.flags = best.facts, best.setup.target.pi_flags
        self.losses = [choice.remedy.loses for choice in best.choices]
        self.left = [found for found in best.findings if counts(found)]
        self.choices = [said for found in self.left if (said := dilemma(found, search.limits))]


def counts(finding):
    """Without a start of Pi, what keeps a tool from the model is only a warning."""
    return finding.severity != "info" and finding.code != "TOOL_SURFACE_UNVERIFIED"


@pytest.fixture(scope="module")
def install(tmp_path_factory):
    install = Install(tmp_path_factory.mktemp("user"), NEWEST_PI, LATER_STAND_IN)
    # Looking through the machine's processes would take most of the time.
    no_pis = mock.patch("solpi_doctor.solpi.config.choice.running_pis", tuple)
    with mock.patch.dict(os.environ, install.env, clear=True), no_pis:
        install.target = Target(project=str(install.project), static=True)
        install.toolchain = read_install(read(install.target)).facts.toolchain
        yield install


def plan(install, settings=(), config=CONFIG, keep=(), flags=()):
    write(install.agent / "settings.json", {"packages": [str(install.solpi)], **dict(settings)})
    write(install.agent / "sol-pi.json", config)
    files = read_install(read(replace(install.target, pi_flags=flags)), install.toolchain)
    return Plan(PlanSearch(files, Goal(run_checks, counts, keep), Budget(30, None)))


def leaves(value, keys=()):
    """The path to each value at any depth, but of a list only to the first."""
    items = enumerate(value) if isinstance(value, list) else ()
    for key, item in value.items() if isinstance(value, dict) else islice(items, 1):
        yield (*keys, key)
        yield from leaves(item, (*keys, key))


def mistyped(document, keys, mistake):
    document = parent = json.loads(json.dumps(document))
    for key in keys[:-1]:
        parent = parent[key]
    if mistake in TYPOS:
        parent[TYPOS[mistake](keys[-1])] = parent.pop(keys[-1])
    else:
        parent[keys[-1]] = MISTAKES[mistake](parent[keys[-1]])
    return document


def words(value):
    return set(re.findall(r"\w+", json.dumps(value)))


def check_nothing_is_lost_unnamed(written, meant, after, losses):
    """Each value is still there, or is as it was meant, or else a step's cost names its key."""
    for key, value in written.items():
        name = next(own for own in meant if key in (own, *(typo(own) for typo in TYPOS.values())))
        now = after.get(key, after.get(name, {}))
        is_kept = now == meant[name] or words(value) <= words(now)
        assert is_kept or {key, name} & words(losses), (key, value, now)


def check_plan(install, settings, config):
    made = plan(install, settings, config)
    tools = made.settings["defaultTools"]
    assert not {"bash", "edit", "write"} & words(tools)
    for key in ("httpProxy", "defaultProvider", "defaultModel", "shellCommandPrefix"):
        assert not settings[key] or words(settings[key]) <= words(made.settings[key])
    effective = made.facts.config
    if effective and effective[REDUCER]:
        assert effective[PROVIDER] != "openai-codex"
        assert effective[MODEL] != "gpt-5.6-luna"
    assert effective or made.left
    check_nothing_is_lost_unnamed(settings, SETTINGS, made.settings, made.losses)
    check_nothing_is_lost_unnamed(config, CONFIG, made.config, made.losses)


@pytest.mark.parametrize("keys", list(leaves(SETTINGS)), ids=str)
@pytest.mark.sampled(3)
def test_each_mistyped_setting(install, keys):
    for mistake in MISTAKES:
        check_plan(install, mistyped(SETTINGS, keys, mistake), CONFIG)


@pytest.mark.parametrize("key", CONFIG)
@pytest.mark.sampled(4)
def test_each_mistyped_config_key(install, key):
    for mistake in (*MISTAKES, *TYPOS):
        check_plan(install, SETTINGS, mistyped(CONFIG, [key], mistake))


@settings(max_examples=25)
@given(
    st.dictionaries(st.sampled_from(list(SETTINGS)), st.sampled_from(list(MISTAKES)), max_size=3),
    st.dictionaries(
        st.sampled_from(list(CONFIG)), st.sampled_from([*MISTAKES, *TYPOS]), max_size=4
    ),
)
def test_several_mistakes_at_once(install, in_settings, in_config):
    settings, config = SETTINGS, CONFIG
    for key, mistake in in_settings.items():
        settings = mistyped(settings, [key], mistake)
    for key, mistake in in_config.items():
        config = mistyped(config, [key], mistake)
    check_plan(install, settings, config)


def test_tools_in_one_string_become_a_list_and_none_is_granted(install):
    made = plan(install, {"defaultTools": "read,grep,find,ls"})
    assert (made.settings["defaultTools"], made.left) == (READING, [])
    assert made.losses == ["", "actionFusion is off"]


def test_keeping_fusion_grants_its_tools_and_says_so(install):
    made = plan(install, {"defaultTools": READING}, keep=["actionFusion"])
    assert made.settings["defaultTools"] == [*READING, "bash", "edit", "write"]
    assert made.losses == ["the model gets bash, edit and write"]


def test_no_tools_flag_is_widened(install):
    made = plan(install, flags=("--tools", "read,obs_recall"))
    assert made.flags == ("--tools", "read,obs_recall")
    assert sorted(made.losses) == ["actionFusion is off", "onlineContextCompact is off"]


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        ("httpProxy", "127.0.0.1:7890", "http://127.0.0.1:7890"),
        ("httpProxy", {"host": "proxy", "port": 8080}, "http://proxy:8080"),
        ("httpIdleTimeoutMs", "30s", 30000),
        ("compaction", {"reserveTokens": "8k"}, {"reserveTokens": 8000}),
        ("sessionDir", ["~/sessions"], "~/sessions"),
        ("extensions", '["-a.ts", "-b.ts"]', ["-a.ts", "-b.ts"]),
        ("extensions", "-a, b.ts", ["-a, b.ts"]),
    ],
)
def test_a_mistyped_value_is_converted_at_no_cost(install, key, written, meant):
    made = plan(install, {key: written})
    assert (made.settings[key], made.losses, made.left) == (meant, [""], [])


def test_a_package_under_another_key_keeps_its_filters(install):
    made = plan(install, {"packages": [{"src": str(install.solpi), "skills": []}]})
    assert made.settings["packages"] == [{"source": str(install.solpi), "skills": []}]
    assert (made.losses, made.left) == ([""], [])


@pytest.mark.parametrize(
    ("key", "value", "said"),
    [("defaultTools", True, "gets bash"), ("httpProxy", 7890, "no proxy")],
)
def test_a_value_that_only_the_user_can_mend_is_a_choice(install, key, value, said):
    made = plan(install, {key: value, "httpIdleTimeoutMs": "1s"})
    assert (made.settings[key], made.settings["httpIdleTimeoutMs"]) == (value, 1000)
    assert said in made.choices[0]


def test_a_nested_route_is_kept(install):
    config = {"version": 1, REDUCER: True, "reducer": {"provider": "local", "model": "small"}}
    made = plan(install, config=config)
    assert made.config == {"version": 1, REDUCER: True, PROVIDER: "local", MODEL: "small"}
    assert made.losses == [""]


@pytest.mark.parametrize("route", [{"url": "http://localhost"}, {"model": "small"}, "local/small"])
def test_a_route_that_cannot_be_kept_turns_the_reducer_off(install, route):
    made = plan(install, config={"version": 1, "reducer": route, REDUCER: "true"})
    assert made.config == {"version": 1, REDUCER: False}
    assert f"{REDUCER} is off" in made.losses[-1]


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('pi.on("tool_call", () => ({ block: true }));', "each tool call"),
        ('pi.registerProvider("local", {});', "the provider local"),
    ],
)
def test_a_rival_that_is_relied_on_stays(install, tmp_path, body, said):
    write(tmp_path / "rules.ts", extension(body))
    rival = write(tmp_path / "index.ts", 'import "./rules.js";' + extension(tool("edit")))
    settings = {"extensions": [str(rival)], "defaultProvider": "local"}
    assert plan(install, settings).losses == ["actionFusion is off"]
    assert said in plan(install, settings, keep=["actionFusion"]).losses[0]
