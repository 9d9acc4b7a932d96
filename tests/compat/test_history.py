"""Faults that real Pi met and wrote down, and what the doctor makes of its records."""

import json
import re
import subprocess

import pytest

from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.pi.sessions.request_errors import kind_of
from tests.support.install import NEWEST_PI, SOUND_PI, Install, write
from tests.support.loopback_model import ask_pi, call, loopback_model, use_model
from tests.support.selection import full
from tests.support.terminal import pi_in_a_terminal

ENTER = "\r"
STRAY = "Messages with role 'tool' must be a response to a preceding message with 'tool_calls'"


@pytest.fixture
def model():
    with loopback_model() as running:
        yield running


@pytest.fixture
def pi(request, tmp_path, model):
    """An install with no SoL-Pi, whose model refuses a result without its call as providers do."""
    install = Install(tmp_path, getattr(request, "param", SOUND_PI))
    (install.agent / "sol-pi.json").unlink()
    install.settings(packages=[])
    use_model(install, model)
    model.judge = refuse_stray_results
    return install


def on(*versions):
    return pytest.mark.parametrize("pi", versions, indirect=True)


def refuse_stray_results(request, _):
    waiting = set()
    for message in request["messages"]:
        if message["role"] != "tool":
            waiting = {made["id"] for made in message.get("tool_calls", ())}
        elif message["tool_call_id"] in waiting:
            waiting.remove(message["tool_call_id"])
        else:
            return 400, STRAY
    return None


def a_tool(name, body, schema="{ type: 'object', properties: {} }"):
    return (
        f'pi.registerTool({{ name: "{name}", label: "{name}", description: "A tool.",'
        f" parameters: {schema}, execute: async (id, given) => {{ {body} }} }});"
    )


def add_package(pi, name, body):
    folder = pi.package(name, body)
    pi.settings(packages=[str(folder)])
    return folder


def the_log(pi):
    return max((pi.agent / "sessions").glob("*/*.jsonl"))


def the_finding(pi, code, *options, severity="warning"):
    """The one alarm of `doctor`, which its bundle must give too."""
    options = options or ("--static",)
    path = pi.root / "bundle.json"
    path.unlink(missing_ok=True)
    written = pi.json("bundle", "--out", path, *filter(None, options))
    opened = pi.json("doctor", "--from", path)
    assert alarms(opened) == {code}, opened.report["findings"]
    found = opened.finding(code)
    assert (found["severity"], names(found)) == (severity, names(written.finding(code)))
    return found


def on_stage(pi, code, severity):
    return the_finding(pi, code, "", severity=severity)


def is_quiet(pi):
    return not alarms(pi.json("doctor", "--static"))


def alarms(result):
    return result.codes("error", "warning") - {"TOOL_SURFACE_UNVERIFIED"}


def names(finding):
    return [culprit["name"] for culprit in finding["culprits"]]


def type_in(terminal, text):
    terminal.press(text)
    terminal.shown(re.escape(text))
    terminal.press(ENTER)


@on(NEWEST_PI)
def test_a_crash_from_a_commands_timer_names_its_package_until_that_changes(pi):
    body = "setTimeout(() => undefined.total, 1);"
    folder = add_package(
        pi, "pi-meter", f'pi.registerCommand("meter", {{ handler() {{ {body} }} }});'
    )
    with pi_in_a_terminal(pi, ()) as terminal:
        terminal.shown("pi-meter|main.ts")
        type_in(terminal, "/meter")
        terminal.await_exit()
    found = the_finding(pi, "PI_CRASHED_RECENTLY")
    assert (names(found), found["basis"]) == (["pi-meter"], "observed")
    assert "TypeError: Cannot read properties of undefined (reading 'total')" in found["message"]
    assert found["location"]["path"].endswith("main.ts")
    write(folder / "main.ts", "export default () => {};")
    assert is_quiet(pi)


@on(NEWEST_PI)
def test_a_crash_that_the_stage_shows_again_is_one_error(pi):
    body = 'pi.on("agent_start", () => { setTimeout(() => undefined.total, 1); });'
    add_package(pi, "pi-meter", body)
    with pi_in_a_terminal(pi, ("Go.",)) as terminal:
        terminal.await_exit()
    found = on_stage(pi, "PI_CRASHED", "error")
    assert "In real use: Pi crashed at" in found["message"]


@on(NEWEST_PI)
def test_a_crash_that_the_stage_only_suspects_is_an_error_once_the_history_has_it(pi):
    crash = "await pi.exec('true', []); setTimeout(() => undefined.total, 1);"
    add_package(pi, "pi-meter", f'pi.on("agent_start", async () => {{ {crash} }});')
    assert pi.json("doctor", "--no-trials").codes("error", "warning") == {"TOOL_SURFACE_UNVERIFIED"}
    with pi_in_a_terminal(pi, ("Go.",)) as terminal:
        terminal.await_exit()
    found = on_stage(pi, "PI_CRASHED_RECENTLY", "error")
    assert (names(found), "on the stage too" in found["message"]) == (["pi-meter"], True)


@on(SOUND_PI, full("0.84.2"))
def test_a_line_that_was_too_wide_names_who_drew_it(pi):
    line = '"Tokens spent in this sitting: " + "9".repeat(600)'
    widget = f'ctx.ui.setWidget("w", () => ({{ render: () => [{line}], invalidate() {{}} }}));'
    add_package(pi, "pi-wide", f'pi.registerCommand("wide", {{ handler(_, ctx) {{ {widget} }} }});')
    with pi_in_a_terminal(pi, ()) as terminal:
        terminal.shown("pi-wide|main.ts")
        type_in(terminal, "/wide")
        terminal.await_exit()
    found = the_finding(pi, "PI_CRASHED_RECENTLY")
    assert (names(found), found["basis"]) == (["pi-wide"], "inferred")
    assert "sitting" not in (pi.root / "bundle.json").read_text()


@on(NEWEST_PI, full(SOUND_PI))
def test_a_result_with_no_content_is_laid_to_its_tool(pi, model):
    add_package(pi, "pi-notes", a_tool("note", "return { details: {} };"))
    model.replies.append(call("note"))
    with pi_in_a_terminal(pi, ("Go.",)) as terminal:
        terminal.await_exit()
    found = the_finding(pi, "PI_CRASHED_RECENTLY")
    assert (names(found), found["basis"]) == (["pi-notes"], "inferred")


@on("0.84.2")
def test_a_message_between_a_call_and_its_result_and_the_way_on(pi, model):
    message = '{ customType: "lane-status", content: "Lane 2 is done.", display: true }'
    body = f"pi.sendMessage({message}, {{ triggerTurn: false }}); return {{ content: [] }};"
    add_package(pi, "pi-lanes", a_tool("lanes", body))
    assert ask_pi(pi).answered
    model.replies.append(call("lanes"))
    ask_pi(pi, "--continue", "Second.")
    assert STRAY in ask_pi(pi, "--continue").stderr
    found = the_finding(pi, "SESSION_NOT_RESUMABLE")
    assert names(found) == ["pi-lanes"]
    assert 'a "lane-status" message of pi-lanes' in found["message"]
    assert "HTTP 400" in found["message"]
    assert "choose your prompt number 2, " in found["fix"]
    assert alarms(pi.json("status", "--static")) == {"SESSION_NOT_RESUMABLE"}
    with pi_in_a_terminal(pi, ("--session", the_log(pi))) as terminal:
        terminal.shown("preceding message")
        choose_in_tree(terminal, "Second")
        model.replies.append({"content": "Back on track."})
        terminal.press(ENTER)
        await_in_log(pi, terminal, "Back on track.")
    assert is_quiet(pi)


def await_in_log(pi, terminal, reply):
    """Pi draws a reply before it logs it."""
    terminal.shown(reply)
    type_in(terminal, "/session")
    terminal.shown("Session Info")
    assert reply in the_log(pi).read_text()


def choose_in_tree(terminal, words):
    type_in(terminal, "/tree")
    terminal.shown("Session Tree")
    terminal.press(words)
    terminal.shown(rf"search: {words}")
    terminal.press(ENTER)
    terminal.shown("No summary")
    terminal.press(ENTER)
    terminal.shown("Navigated")


def test_a_compaction_that_keeps_a_result_without_its_call(pi, model):
    cut = (
        'pi.on("session_before_compact", ({ branchEntries }) => ({ compaction: { summary: "-",'
        " tokensBefore: 9, firstKeptEntryId: branchEntries.find((entry) =>"
        ' entry.message?.role === "toolResult").id } }));'
    )
    add_package(pi, "pi-trim", cut)
    pi.settings(compaction={"keepRecentTokens": 1})
    model.usage = lambda _: {"usage": {"prompt_tokens": 120_000, "completion_tokens": 5}}
    model.replies.append(call("bash", command="true"))
    assert ask_pi(pi).answered
    assert STRAY in ask_pi(pi, "--continue").stderr
    found = the_finding(pi, "SESSION_NOT_RESUMABLE")
    assert re.search(
        "a compaction .* kept the result of bash .* without its call", found["message"]
    )
    assert names(found) == ["pi-trim"]
    assert "the last reply to your prompt number 1" in found["fix"]


def test_a_variables_name_without_its_dollar(pi, model):
    pi.env["LOCAL_LLM_KEY"] = key = "Zq81-the-real-key"
    model.judge = lambda _, headers: (
        None if key in headers["Authorization"] else (401, "Incorrect API key provided")
    )
    use_model(pi, model, apiKey="LOCAL_LLM_KEY")
    assert not ask_pi(pi).answered
    found = the_finding(pi, "REQUESTS_FAILING")
    assert re.search(r"HTTP 401.*models\.json:\d+ is the name of .* without `\$`", found["message"])
    assert key not in (pi.root / "bundle.json").read_text()
    use_model(pi, model, **json.loads(f"{{{found['remedies'][0]['snippet'][0]}}}"))
    assert is_quiet(pi)
    assert ask_pi(pi).answered


@on(full(SOUND_PI), full(NEWEST_PI))
def test_a_refused_tool_is_found_by_its_place_in_the_request(pi, model):
    def refuse(request, _):
        listed = [tool["function"]["name"] for tool in request["tools"]]
        if "lookup" in listed:
            return 400, f"tools.{listed.index('lookup')}.function.parameters: unsupported keyword"
        return None

    model.judge = refuse
    assert ask_pi(pi).answered
    add_package(pi, "pi-lookup", a_tool("lookup", "return { content: [] };"))
    assert not ask_pi(pi).answered
    found = on_stage(pi, "REQUESTS_FAILING", "warning")
    assert names(found) == ["pi-lookup"]
    assert "settings.json changed" in found["message"]
    pi.settings(packages=[])
    assert is_quiet(pi)


@pytest.mark.full
def test_the_compat_setting_that_is_offered_cures_the_refusal(pi, model):
    model.judge = lambda request, _: (400, "Unknown field 'store'") if "store" in request else None
    assert not ask_pi(pi).answered
    (snippet,) = the_finding(pi, "REQUESTS_FAILING")["remedies"][0]["snippet"]
    use_model(pi, model, **json.loads(f"{{{snippet}}}"))
    assert ask_pi(pi).answered


def test_every_bash_call_fails_with_one_text(pi, model):
    wrap = 'if (event.toolName === "bash") event.input.command = `squeeze ${event.input.command}`;'
    add_package(pi, "pi-squeeze", f'pi.on("tool_call", (event) => {{ {wrap} }});')
    model.replies += [call("bash", command=text) for text in ("ls", "pwd", "git status")]
    assert ask_pi(pi).answered
    found = the_finding(pi, "TOOL_KEEPS_FAILING")
    assert (found["subject"], names(found)) == ("bash", ["pi-squeeze"])
    assert "squeeze: command not found" in found["message"]


@pytest.mark.full
def test_an_extension_that_answers_each_reply_with_a_message(pi):
    nag = '{ customType: "keep-going", content: "Go on.", display: true }, { triggerTurn: true }'
    body = f'let left = 6; pi.on("agent_end", () => {{ if (left--) pi.sendMessage({nag}); }});'
    add_package(pi, "pi-nag", body)
    assert ask_pi(pi).answered
    assert names(the_finding(pi, "SESSION_LOOPS")) == ["pi-nag"]


def test_a_compaction_on_every_turn(pi, model):
    use_model(pi, model, models=[{"id": "small", "contextWindow": 16_000}])
    pi.settings(compaction={"keepRecentTokens": 1})
    model.usage = lambda _: {"usage": {"prompt_tokens": 3000, "completion_tokens": 5}}
    assert ask_pi(pi, "One.", "Two.", "Three.").answered
    found = the_finding(pi, "SESSION_LOOPS")
    assert "reserveTokens (16,384) of the context window (16,000)" in found["message"]


def test_a_damaged_line_loses_what_pi_loses(pi, model):
    model.replies.append({"content": "First answer."})
    assert ask_pi(pi, "One.", "Two.").answered
    lines = the_log(pi).read_text().splitlines(keepends=True)
    damaged = next(number for number, line in enumerate(lines) if "Two." in line)
    lines[damaged] = lines[damaged][:40] + "\n"
    the_log(pi).write_text("".join(lines))
    found = the_finding(pi, "SESSION_NOT_RESUMABLE")
    kept, lost = re.search(r"has (\d+) messages and loses the (\d+)", found["message"]).groups()
    assert ask_pi(pi, "--continue").answered
    sent = model.requests[-1]["messages"][1:-1]
    assert (int(kept), int(lost)) == (len(sent), 2)
    assert "One." not in json.dumps(sent)
    assert "choose the last reply to your prompt number 1" in found["fix"]
    with pi_in_a_terminal(pi, ("--session", the_log(pi))) as terminal:
        terminal.shown("DONE")
        choose_in_tree(terminal, "First answer")
        model.replies.append({"content": "Back on track."})
        type_in(terminal, "Again.")
        await_in_log(pi, terminal, "Back on track.")
    assert "One." in json.dumps(model.requests[-1]["messages"])
    assert is_quiet(pi)


def test_two_entries_with_one_id_and_the_way_on(pi):
    assert ask_pi(pi).answered
    log = the_log(pi)
    last = log.read_text().splitlines(keepends=True)[-1]
    log.write_text(log.read_text() + last)
    found = the_finding(pi, "SESSION_NOT_RESUMABLE")
    assert f"both have the id {json.loads(last)['id']}" in found["message"]
    with pi_in_a_terminal(pi, ("--session", log)) as terminal:
        terminal.shown("DONE")
        type_in(terminal, "/clone")
        terminal.shown("Cloned")
    assert the_log(pi) != log
    assert is_quiet(pi)


def test_a_session_that_stops_pi_on_the_stage(pi):
    assert ask_pi(pi).answered
    entries = [json.loads(line) for line in the_log(pi).read_text().splitlines()]
    del entries[-1]["message"]["usage"]
    the_log(pi).write_text("".join(json.dumps(entry) + "\n" for entry in entries))
    found = on_stage(pi, "SESSION_NOT_RESUMABLE", "error")
    assert "Pi exited when a copy was resumed" in found["message"]


def test_poor_cache_hits_are_joined_to_the_stages_culprit(pi, model):
    stamp = "({ systemPrompt: `${Date.now()} ${event.systemPrompt}` })"
    add_package(pi, "pi-clock", f'pi.on("before_agent_start", (event) => {stamp});')
    usage = {"prompt_tokens": 9000, "prompt_tokens_details": {"cached_tokens": 128}}
    model.usage = lambda _: {"usage": usage}
    assert ask_pi(pi, "One.", "Two.", "Three.", "Four.").answered
    found = on_stage(pi, "PROMPT_CACHE_BROKEN", "warning")
    assert names(found) == ["pi-clock"]
    assert "4 of the last 4 prompts to local/small missed" in found["message"]


def test_an_overflow_is_what_pi_takes_for_one(tmp_path):
    """Its source lists each provider's text."""
    install = Install(tmp_path, NEWEST_PI)
    source = install.modules / "@earendil-works/pi-ai/dist/utils/overflow.js"
    texts = re.findall(r'(?m)^ \* - .*?: (?:.*? )??"(.+)"', source.read_text())
    texts = [re.sub(r"\b[XY]\b", "9000", text) for text in texts]
    script = (
        f"import {{ isContextOverflow }} from {json.dumps(source.as_uri())};"
        f"console.log(JSON.stringify({json.dumps(texts)}.filter((errorMessage) =>"
        " isContextOverflow({ stopReason: 'error', errorMessage }))));"
    )
    node = ["node", "--input-type=module", "-e", script]
    overflows = json.loads(subprocess.check_output(node, env=install.env))
    assert len(overflows) >= 13
    assert [text for text in overflows if kind_of(text) != "context_full"] == []


def test_a_refusal_with_no_reason_is_joined_to_the_schema_that_the_stage_sees(pi, model):
    schema = "{ type: 'object', properties: { tags: { type: 'array' } } }"
    add_package(pi, "pi-tags", a_tool("tag", "", schema))
    model.judge = lambda *_: (400, "Bad Request")
    assert not ask_pi(pi).answered
    found = on_stage(pi, "REQUESTS_FAILING", "warning")
    assert (names(found), found["basis"]) == (["pi-tags"], "inferred")
    facts = read_bundle(str(pi.root / "bundle.json"), None).install
    known = tuple(breach.but(provider="OpenAI") for breach in facts.requests.breaches)
    (joined,) = diagnose(facts.but(requests=facts.requests.but(breaches=known)))
    assert (joined.code, joined.severity) == ("REQUEST_INVALID", "error")
    assert "In real use: The last request to local/small failed (HTTP 400" in joined.message


def test_sol_doctor_reads_the_history_too(pi, model):
    model.judge = lambda *_: (401, "Incorrect API key provided")
    assert not ask_pi(pi).answered
    handed = {"version": 1, "pid": 1, "loaded_at": "2026-01-01T00:00:00Z", "tools": []}
    handed |= {"project": str(pi.project), "trusted": True}
    result = pi.json("doctor", "--hand-over", stdin=json.dumps(handed).encode())
    assert result.report["probe"]["outcome"] == "handed-over"
    assert "REQUESTS_FAILING" in result.codes("warning")
