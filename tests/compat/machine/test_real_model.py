"""Logins, providers and the choice of a model, each held against a prompt to a real Pi."""

import json

import pytest

from tests.support.install import NEWEST_PI, Install, at_start, on_pis, release_of, write
from tests.support.loopback_model import ask_pi, use_model
from tests.support.selection import full

INVALID = "PI_SETTINGS_INVALID"
UNAVAILABLE = "MODEL_UNAVAILABLE"
SECRET = "plain-words-that-no-pattern-knows"


def diagnosed(install, *flags):
    result = install.json("doctor", "--no-trials", "--", *flags)
    assert SECRET not in result.stdout
    return result


def model_called(install, model, *flags):
    return model.requests[-1]["model"] if ask_pi(install, *flags).answered else None


@pytest.mark.parametrize(
    ("text", "line"),
    [
        full('{"openai": {"type": "api_key", "key": "SECRET"}\n,}', 2),
        ('{"openai": {"type": "api_key",\n"key": SECRET}}', 2),
        full('{"openai": {"type": "api_key",\n"key": 7}}', 2),
        full('{\n"SECRET": null}', 2),
        ('{\n\n"local": "SECRET"}', 3),
        ('{"an-extension": "SECRET"}', None),
        full("", None),
    ],
)
@pytest.mark.sampled(2)
def test_auth_json(sound, text, line, with_pi):
    write(sound.agent / "auth.json", text.replace("SECRET", SECRET))
    result = diagnosed(sound)
    assert result.codes() == result.codes("error") == ({INVALID} if line else set())
    assert not line or result.finding(INVALID)["location"]["line"] == line
    assert not with_pi or ask_pi(sound).answered == (line is None)


def test_fix_plan_mends_auth_json_without_showing_it(sound):
    write(sound.agent / "auth.json", f'{{"openai": {{"type": "api_key", "key": "{SECRET}"}},}}')
    result = sound.untouched("fix-plan")
    assert result.report["proved"]
    assert SECRET not in result.stdout


def models_file(model, extra):
    local = json.dumps(model.provider)
    return f'{{"providers": {{ // mine\r\n"local": {local},\r\n{extra}\r\n}}}}'


@pytest.mark.parametrize("version", on_pis(NEWEST_PI))
def test_an_empty_model_id_drops_every_provider(tmp_path, version, model):
    install = Install(tmp_path, version)
    use_model(install, model)
    install.config(actionFusion=False)
    other = f'"v1.5": {{"apiKey": "{SECRET}", "models": [{{"id": "a"}},\n{{"id": ""}}]}}'
    write(install.agent / "models.json", models_file(model, other))
    assert not ask_pi(install).answered
    results = [diagnosed(install)]
    if release_of(version) >= (1, 10):
        results.append(install.json("doctor", "--static"))
    for result in results:
        assert result.codes("error") == {INVALID}
        assert UNAVAILABLE not in result.codes()
        assert result.finding(INVALID)["location"]["line"] == 4
        assert "drops every provider" in result.finding(INVALID)["message"]


@pytest.mark.parametrize(
    ("extra", "severity"),
    [
        ("", None),
        (f"/* {SECRET} */", "error"),
        (f'"other": {{"api": "openai-completions", "models": [{{"id": "{SECRET}"}}]}}', "warning"),
    ],
    ids=["comment and comma", "block comment", "another provider lacks its address"],
)
def test_models_json(sound, model, extra, severity, with_pi):
    write(sound.agent / "models.json", models_file(model, extra))
    result = diagnosed(sound)
    found = [(found["code"], found["severity"]) for found in result.report["findings"]]
    assert found == ([(INVALID, severity)] if severity else [])
    assert not severity or result.finding(INVALID)["location"]["line"] == 3
    assert not with_pi or ask_pi(sound).answered == (severity != "error")


def test_a_broken_mcp_json(newest):
    write(newest.agent / "mcp.json", f'{{"mcpServers": {SECRET}}}')
    assert diagnosed(newest).codes("error", "warning") == {INVALID}
    with newest.running_pi() as pi:
        pi.stdin.write(b'{"type": "prompt", "message": "/mcp"}\n')
        pi.stdin.close()
        assert b"mcp.json" in pi.stdout.read()


def late_provider(install, model, then=""):
    shape = {"name": "Late", "reasoning": False, "input": ["text"], "maxTokens": 100}
    cost = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
    models = [shape | {"id": "wanted", "cost": cost, "contextWindow": 100_000}]
    register = f'pi.registerProvider("late", {json.dumps(model.provider | {"models": models})});'
    install.loose("latecomer.ts", at_start(register + then))
    install.settings(defaultProvider="late", defaultModel="wanted")


def test_a_provider_that_registers_in_session_start(install, model):
    use_model(install, model)
    late_provider(install, model)
    assert model_called(install, model) == "small"
    found = diagnosed(install).finding(UNAVAILABLE)
    assert found["severity"] == "warning"
    assert [culprit["name"] for culprit in found["culprits"]] == ["latecomer.ts"]
    assert "It uses local/small" in found["message"]


def test_a_late_provider_that_sets_its_model_itself(sound, model):
    late_provider(sound, model, 'await pi.setModel(ctx.modelRegistry.find("late", "wanted"));')
    assert model_called(sound, model) == "wanted"
    assert diagnosed(sound).codes() == set()


def test_a_virtual_model_that_an_extension_routes(newest, model):
    route = (
        '(_, ctx) => ({ model: ctx.modelRegistry.find("local", "small"), thinkingLevel: "off" })'
    )
    virtual = f'provider: "router", id: "auto", name: "Auto", route: {route}'
    newest.loose("router.ts", f"pi.registerVirtualModel({{ {virtual} }});")
    newest.settings(defaultProvider="router", defaultModel="auto")
    assert model_called(newest, model) == "small"
    assert newest.json("doctor").codes("error", "warning") == set()


@pytest.mark.parametrize(
    ("settings", "provider", "said", "called"),
    [
        ({"defaultModel": "large"}, {}, None, "large"),
        ({"defaultModel": "gone"}, {}, "knows no model local/gone", "small"),
        ({"defaultProvider": "openai", "defaultModel": "gpt-5"}, {}, "no login for", "small"),
        ({"enabledModels": ["lar*"]}, {}, "enabledModels leaves out", "large"),
        ({"defaultProvider": None, "defaultModel": "large"}, {}, '"defaultProvider": "l', "small"),
        ({}, {"api": "openai"}, "api that Pi does not know", None),
    ],
)
@pytest.mark.sampled(2)
def test_the_default_model(sound, model, settings, provider, said, called, with_pi):
    use_model(sound, model, models=[{"id": "small"}, {"id": "large"}], **provider)
    sound.settings(**settings)
    assert not with_pi or model_called(sound, model) == called
    result = diagnosed(sound)
    # Where real Pi's prompt has just failed, the history shows the same fault.
    severity = "error" if with_pi and not called else "warning"
    assert result.codes() == result.codes(severity) == ({UNAVAILABLE} if said else set())
    if said:
        found = result.finding(UNAVAILABLE)
        assert said in found["message"] + found["fix"]
        assert not called or f"It uses local/{called}" in found["message"]


def test_no_login_at_all_is_info(one_install):
    one_install.settings(defaultProvider="openai", defaultModel="gpt-5")
    result = diagnosed(one_install)
    assert result.codes() == result.codes("info") == {UNAVAILABLE}


@pytest.mark.parametrize(
    ("flags", "starts"),
    [
        ("--model no-such-model", False),
        full("--model solpi-doctor/main", False),
        full("--provider nobody --model small", False),
        ("--provider local", False),
        ("--model LOCAL/sma:high", True),
        full("--provider local --model not-listed", True),
    ],
)
@pytest.mark.sampled(2)
def test_model_flags(newest, flags, starts, with_pi):
    assert not with_pi or ask_pi(newest, *flags.split()).answered == starts
    result = diagnosed(newest, *flags.split())
    assert result.codes("error", "warning") == (set() if starts else {UNAVAILABLE})
    assert result.status == (not starts)


@pytest.mark.full
def test_extensions_see_the_flags_model_and_its_api(sound, model):
    models = [{"id": "small"}, {"id": "large", "api": "openai-responses"}]
    use_model(sound, model, models=models)
    keep = "(name) => name != 'write' || ctx.model.api != 'openai-responses'"
    hide = f"pi.setActiveTools(pi.getActiveTools().filter({keep}))"
    sound.loose("picker.ts", f'pi.on("before_agent_start", (_, ctx) => {{ {hide} }});')
    ask_pi(sound, "--model", "large")
    assert "write" not in {tool["name"] for tool in model.requests[0]["tools"]}
    assert diagnosed(sound).status == 0
    found = diagnosed(sound, "--model", "large").finding("FUSION_TOOL_INACTIVE")
    assert [culprit["name"] for culprit in found["culprits"]] == ["picker.ts"]


def test_a_provider_may_be_among_the_missing_packages(sound):
    route = {"evidencePreservingReducerProvider": "brought", "evidencePreservingReducerModel": "m"}
    sound.config(evidencePreservingReducer=True, **route)
    packages = [*(f"npm:p{number}" for number in range(13)), str(sound.solpi)]
    sound.settings(packages=packages, defaultProvider="brought", defaultModel="m")
    assert ask_pi(sound).answered
    result = diagnosed(sound)
    assert result.codes("error", "warning") == {"PACKAGE_MISSING", "TOOL_SURFACE_UNVERIFIED"}
    assert len(result.finding("PACKAGE_MISSING")["evidence"]) == 13
    assert result.report["mechanisms"]["actionFusion"]["reachable"] is None
    assert "to a pair from" not in result.stdout
