"""What the doctor says of a clash, beside what Pi itself does."""

import json
import re
import subprocess

import pytest

from tests.compat.all_faults import FAULTS
from tests.compat.faults_clashes import flag
from tests.compat.faults_cure import command
from tests.support.install import NEWEST_PI, Install, at_start, tool, write
from tests.support.loopback_model import ask_pi, loopback_model, use_model
from tests.support.terminal import pi_in_a_terminal

ALT_Y, ALT_J, CTRL_ALT_K, CTRL_O = "\x1by", "\x1bj", "\x1b\x0b", "\x0f"


def shortcut(key, owner):
    handler = f'(ctx) => ctx.ui.notify("{key} ran in {owner}")'
    return f'pi.registerShortcut("{key}", {{ handler: {handler} }});'


def provider(**fields):
    return f'pi.registerProvider("corp", {json.dumps(fields)});'


def messages(result, code):
    return {found["subject"]: found["message"] for found in result.findings(code)}


def pis_commands(install):
    options = {"cwd": install.project, "env": install.warm_env(), "text": True}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["pi", "--offline", "--mode", "rpc"], **pipes, **options) as pi:
        print('{"type": "get_commands"}', file=pi.stdin, flush=True)
        answer = next(line for line in pi.stdout if '"get_commands"' in line)
    commands = json.loads(answer)["data"]["commands"]
    return {listed["name"]: listed["sourceInfo"]["path"] for listed in commands}


def test_keys_and_commands_go_where_the_terminal_ui_sends_them(install):
    first = install.loose(
        "a.ts",
        shortcut("alt+j", "a") + shortcut("ctrl+alt+k", "a") + shortcut("ctrl+o", "a")
        + shortcut("alt+y", "a") + command("settings") + command("review"),
    )  # fmt: skip
    second = install.loose(
        "b.ts",
        at_start(shortcut("Alt+J", "b")) + shortcut("alt+ctrl+k", "b") + shortcut("ctrl+g", "b")
        + shortcut("ctrl+shift+o", "b") + command("review") + flag("model"),
    )  # fmt: skip
    # Pi reserves whichever key this action has, and ctrl+o no longer.
    write(install.agent / "keybindings.json", {"app.tools.expand": ["alt+y", "f9"]})
    result = install.untouched("doctor", "--no-trials")
    keys = messages(result, "SHORTCUT_CONFLICT")
    assert f"{second} gets it" in keys["alt+j"]
    assert f"register ctrl+alt+k. {first} gets it" in keys["ctrl+alt+k"]
    assert "Pi keeps alt+y for app.tools.expand" in keys["alt+y"]
    assert "Pi keeps ctrl+g for app.editor.external" in keys["ctrl+g"]
    assert "the extension gets it" in keys["ctrl+o"]
    # Pi has shift+ctrl+o, but only in its tree, and says nothing.
    assert "ctrl+shift+o" not in keys
    commands = messages(result, "COMMAND_CONFLICT")
    assert "Pi's own command" in commands["/settings"]
    assert f"{first} and {second} both register /review" in commands["/review"]
    assert result.finding("FLAG_CONFLICT")["subject"] == "--model"
    assert "CLASHES_UNVERIFIED" not in result.codes()

    listed = pis_commands(install)
    assert (listed["review:1"], listed["review:2"]) == (str(first), str(second))
    with pi_in_a_terminal(install) as terminal:
        terminal.shown("'/settings' conflicts with built-in interactive command")
        for key in ("alt+y", "ctrl+g"):
            terminal.shown(rf"'{re.escape(key)}' from \S+ conflicts with built-in shortcut. Skip")
        for pressed, said in ((ALT_J, "Alt+J"), (CTRL_ALT_K, "ctrl+alt+k"), (CTRL_O, "ctrl+o")):
            terminal.press(pressed)
            owner = terminal.shown(rf"(?i){re.escape(said)} ran in (\w)")[1]
            assert owner == ("b" if pressed == ALT_J else "a")


def test_the_rebinding_that_is_advised_frees_the_key(one_install):
    one_install.loose("a.ts", shortcut("alt+y", "a") + at_start('ctx.ui.notify("up");'))
    file = write(one_install.agent / "keybindings.json", {"app.tools.expand": ["alt+y", "f9"]})
    found = one_install.json("doctor", "--no-trials").finding("SHORTCUT_CONFLICT")
    write(file, found["remedies"][0]["snippet"][0])
    with pi_in_a_terminal(one_install) as terminal:
        terminal.shown(r"\[Extension issues\]")
        terminal.press(ALT_Y)
        terminal.shown(r"alt\+y ran in a")


def test_the_tool_that_is_said_to_win_is_the_one_that_pi_sends(one_install):
    FAULTS["local_read_ahead_of_a_late_remote_one"].seed(one_install)
    local = one_install.home / "src/hashline/main.ts"
    write(local, local.read_text().replace("A rival.", "The local one."))
    found = one_install.json("doctor", "--no-trials").finding("TOOL_SHADOWED")
    assert [culprit["name"] for culprit in found["culprits"]] == ["hashline", "remote"]
    with loopback_model() as model:
        use_model(one_install, model)
        ended = ask_pi(one_install)
    sent = {sent["function"]["name"]: sent["function"] for sent in model.requests[0]["tools"]}
    assert (sent["read"]["description"], ended.stderr) == ("The local one.", "")


def test_a_package_in_two_places_has_its_command_numbered(one_install):
    FAULTS["package_that_also_lies_in_extensions"].seed(one_install)
    found = one_install.json("doctor", "--no-trials").finding("PACKAGE_DUPLICATE")
    listed = pis_commands(one_install)
    assert found["evidence"] == [listed["notes:1"], listed["notes:2"]]


@pytest.mark.parametrize(
    ("name", "said"),
    [
        ("worktree_of_an_installed_package", 'Tool "todo" conflicts'),
        ("two_extensions_with_one_flag", 'Flag "--plan" conflicts'),
    ],
)
def test_a_clash_that_is_an_error_stops_pi(one_install, name, said):
    ended = one_install.pi("--mode", "rpc", *FAULTS[name].seed(one_install) or ())
    assert ended.returncode == 1
    assert said in ended.stderr


@pytest.mark.parametrize(
    ("claim", "expected"),
    [
        (at_start(tool("todo")), ["CANDIDATE_LOSES_TOOL", "COMMAND_CONFLICT"]),
        (tool("todo"), ["GATE_INCOMPLETE", "TOOL_CONFLICT", "TOOL_SURFACE_UNVERIFIED"]),
    ],
    ids=["late", "fatal"],
)
def test_a_candidates_contest_gets_one_finding(one_install, claim, expected):
    one_install.loose("review.ts", command("review"))
    one_install.settings(packages=[str(one_install.package("todo", claim))])
    result = one_install.json("preflight", one_install.package("rival", claim + command("review")))
    codes = [found["code"] for found in result.report["findings"] if found["severity"] != "info"]
    assert sorted(codes) == expected


def test_the_provider_that_is_said_to_win_is_the_one_that_pi_lists(one_install):
    shared = {"baseUrl": "http://127.0.0.1:1/v1", "api": "openai-completions", "apiKey": "a-key"}
    cost = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite"), 0)
    model = {"input": ["text"], "cost": cost, "contextWindow": 9000, "maxTokens": 900}
    for name in ("early", "late"):
        one_install.loose(f"{name}.ts", provider(**shared, models=[model | {"id": f"{name}-1"}]))
    one_install.loose("proxy.ts", provider(headers={"X-Team": "blue"}))
    result = one_install.json("doctor", "--no-trials")
    found = result.finding("PROVIDER_CONFLICT")
    assert [culprit["name"] for culprit in found["culprits"]] == ["early.ts", "late.ts"]
    assert found["message"].endswith("late.ts does so last, and replaces the earlier models.")
    listed = one_install.pi("--list-models", "corp")
    assert re.findall(r"\w+-1", listed.stdout + listed.stderr) == ["late-1"]


def test_pis_warning_is_passed_on_in_its_words(tmp_path):
    install = Install(tmp_path, NEWEST_PI)
    adapter = install.package("adapter", command("mcp"))
    install.settings(packages=[str(adapter), str(install.solpi)])
    write(install.agent / "models.json", '{"providers": ')
    found = install.json("doctor", "--no-trials").finding("PI_WARNING")
    said = install.pi("--mode", "rpc").stderr
    # This one has a finding of its own.
    assert "Warning: models.json error" in said
    words = found["message"].removeprefix("Pi warns: ").removesuffix("...")
    assert words.replace("Extension adapter", f"Extension {adapter}/main.ts") in said
    assert "built-in extension `mcp` was not loaded" in words
    assert [culprit["name"] for culprit in found["culprits"]] == ["adapter"]


def test_a_pi_that_does_not_answer_is_no_all_clear(one_install):
    host = '(await import("@earendil-works/pi-coding-agent"))'
    method = "InteractiveMode.prototype.getBuiltInCommandConflictDiagnostics"
    # Pi's own screen still gets its answer.
    needs_its_screen = "function () { return this.session && []; }"
    one_install.loose("a.ts", f"{host}.{method} = {needs_its_screen}; {command('settings')}")
    found = one_install.json("doctor", "--no-trials").finding("CLASHES_UNVERIFIED")
    assert found["message"].endswith("its own commands.")
