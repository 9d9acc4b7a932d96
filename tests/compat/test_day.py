"""The day on the stage: real Pi confirms each seeded fault, and their near misses stay quiet."""

import json

import pytest

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.install.losses import Complaint, Losses
from tests.compat.all_faults import FAULTS
from tests.compat.faults_day import (
    CACHE,
    CRASHED,
    INVALID,
    OVERWRITTEN,
    UNUSED,
    declared,
    editor,
    skill,
)
from tests.support.facts import an_install, codes
from tests.support.install import NEWEST_PI, SOUND_PI, Install, at_start, extension, write
from tests.support.loopback_model import ask_pi, call, loopback_model, use_model
from tests.support.tmux import ENDED, pi_under_tmux

MCP, DEAD = "MCP_SERVER_FAILED", "TOOL_KEEPS_FAILING"
ARRAY = '{ type: "object", properties: { paths: { type: "array" } } }'
UNION = '{ anyOf: [{ type: "object", properties: { path: { type: "string" } } }] }'


def without_solpi(root, version=SOUND_PI):
    install = Install(root, version)
    (install.agent / "sol-pi.json").unlink()
    install.settings(packages=[])
    return install


@pytest.fixture
def plain(tmp_path):
    return without_solpi(tmp_path)


@pytest.fixture
def model():
    with loopback_model() as running:
        yield running


@pytest.fixture
def seed(tmp_path, model):
    def seeded(name, **provider):
        install = Install(tmp_path, FAULTS[name].own_pi)
        FAULTS[name].seed(install)
        use_model(install, model, **provider)
        return install

    return seeded


def hook(event, body):
    return f'pi.on("{event}", (event, ctx) => {{ {body} }});'


def adding_to_the_prompt(text):
    return hook("before_agent_start", f"return {{ systemPrompt: event.systemPrompt + {text} }};")


def blamed(result, code, severity="warning"):
    found = (one for one in result.findings(code) if one["severity"] == severity)
    return {one["culprits"][0]["name"]: one["message"] for one in found}


@pytest.mark.full
@pytest.mark.parametrize(
    ("name", "line"),
    [
        ("timer_keeps_the_first_sessions_ctx", "/new"),
        ("timer_keeps_the_first_sessions_ctx", "/reload"),
        ("widget_ignores_its_width", "Go."),
        ("missing_program_after_each_answer", "Go."),
    ],
)
def test_real_pi_dies(seed, name, line):
    with pi_under_tmux(seed(name)) as screen:
        assert ENDED not in screen.text
        screen.enter(line)
        screen.shown(ENDED)


@pytest.mark.full
def test_real_pi_draws_only_the_second_editor(seed):
    with pi_under_tmux(seed("two_packages_set_the_editor")) as screen:
        screen.shown("by second")
        assert "by first" not in screen.tmux("capture-pane", "-p")


@pytest.mark.full
def test_real_pi_asks_for_a_summary_that_it_was_given(seed, model):
    install = seed("empty_result_discards_a_summary")
    install.settings(compaction={"keepRecentTokens": 1})
    with pi_under_tmux(install) as screen:
        for count in (1, 2):
            screen.enter("Go.")
            screen.shown("DONE", count=count)
        screen.enter("/compact")
        screen.shown("Compacted from")
    assert not model.requests[-1].get("tools")
    (log,) = (install.agent / "sessions").rglob("*Z_*.jsonl")
    assert "OUR OWN SUMMARY" not in log.read_text()


@pytest.mark.full
def test_real_pi_warns_of_the_skill_and_never_runs_the_handler(seed):
    install = seed("one_skill_in_both_global_folders")
    FAULTS["handler_for_a_removed_event"].seed(install)
    with pi_under_tmux(install) as screen:
        screen.shown('"draw" collision')
        screen.enter("/new")
        screen.shown("New session started")
        assert "SWITCHED" not in screen.text


def test_real_pi_cannot_build_the_request(seed, model):
    ended = ask_pi(seed("tool_without_parameters", api="anthropic-messages"))
    assert "reading 'properties'" in ended.stderr
    assert model.requests == []


def test_real_pi_sends_bad_tools_as_they_are_and_an_unknown_server_has_no_rules(seed, model):
    install = seed("space_in_a_tools_name")
    install.loose("more.ts", declared("list", ARRAY) + declared("either", UNION))
    assert ask_pi(install).answered
    tools = {tool["function"]["name"]: tool["function"] for tool in model.requests[0]["tools"]}
    assert "items" not in tools["list"]["parameters"]["properties"]["paths"]
    assert "anyOf" in tools["either"]["parameters"]
    assert "show diff" in tools
    assert install.json("doctor", "--no-trials").codes("error", "warning") == set()


def test_each_provider_has_its_own_rules_and_preflight_has_them_all(plain):
    kit = plain.package("kit", declared("list", ARRAY) + declared("either", UNION))
    found = plain.json("preflight", kit).findings(INVALID)
    assert sorted(one["id"].split(":")[1].partition("@")[0] for one in found) == [
        "array-without-items",
        "root-not-object",
        "root-union",
    ]
    plain.settings(packages=[str(kit)])
    plain.env["OPENAI_API_KEY"] = "a-key-for-this-test"
    found = plain.json("doctor", "--no-trials").finding(INVALID)
    assert 'The tool "list" of kit has an array with no "items". OpenAI' in found["message"]


def test_the_hook_after_which_the_request_went_wrong_is_named(plain):
    plain.loose("a.ts", hook("before_provider_request", "event.payload.tools[0].name = 'a b';"))
    plain.loose("b.ts", hook("before_provider_request", "event.payload.tools.reverse();"))
    no_calls = "event.messages.filter(({ stopReason }) => stopReason !== 'toolUse')"
    plain.loose("c.ts", hook("context", f"return {{ messages: {no_calls} }};"))
    messages = blamed(plain.json("doctor"), INVALID)
    assert messages.keys() == {"a.ts", "c.ts"}
    assert "after the before_provider_request handler" in messages["a.ts"]
    assert "a tool result with no call before it, after the context handler" in messages["c.ts"]


def test_real_pi_sends_notes_that_differ_and_only_their_source_is_blamed(plain, model):
    plain.loose("a-steady.ts", adding_to_the_prompt('"\\nBe brief."'))
    plain.loose("b-notes.ts", adding_to_the_prompt("`\\nNotes on: ${event.prompt.slice(0, 9)}`"))
    plain.loose("c-date.ts", adding_to_the_prompt("`\\n${new Date().toDateString()}`"))
    use_model(plain, model)
    plain.pi("-p", "First.", "Second.")
    first, second = (request["messages"][0] for request in model.requests)
    assert first != second
    (name, message), *others = blamed(plain.json("doctor"), CACHE).items()
    assert (name, others) == ("b-notes.ts", [])
    assert "the system prompt, at line" in message


@pytest.mark.parametrize(
    ("variable", "severity"), [("ANTHROPIC_API_KEY", "warning"), ("OPENAI_API_KEY", "info")]
)
def test_a_reminder_at_the_end_costs_all_only_where_the_cache_ends_at_a_marker(
    plain, variable, severity
):
    reminder = '{ role: "user", content: "Stay on task.", timestamp: Date.now() }'
    plain.loose(
        "nag.ts", hook("context", f"return {{ messages: [...event.messages, {reminder}] }};")
    )
    plain.env[variable] = "a-key-for-this-test"
    assert blamed(plain.json("doctor"), CACHE, severity).keys() == {"nag.ts"}


def test_tools_that_change_with_each_prompt_break_the_cache(plain):
    toggle = "pi.setActiveTools((globalThis.odd = !globalThis.odd) ? ['read'] : ['bash', 'read']);"
    plain.loose("modes.ts", hook("before_agent_start", toggle))
    assert "the list of tools" in blamed(plain.json("doctor"), CACHE)["modes.ts"]


def test_a_prompt_that_changes_twice_and_then_settles_keeps_the_cache(plain):
    plain.loose("settles.ts", "let count = 0;" + adding_to_the_prompt("Math.min(++count, 3)"))
    assert not plain.json("doctor").findings(CACHE)


def test_an_author_can_recognise_a_notice_and_a_broken_prompt_is_not_quoted(tmp_path):
    plain = without_solpi(tmp_path, NEWEST_PI)
    body = at_start('ctx.ui.notify("pi-zorblat config not found at /zorblat.json", "warning");')
    package = plain.package("zorblat", body)
    write(package / "package.json", {"name": "@me/pi-zorblat", "pi": {"extensions": ["main.ts"]}})
    plain.settings(packages=[str(package)])
    plain.loose("quux-sync.ts", at_start('ctx.ui.notify("quux-sync: no token", "error");'))
    write(plain.agent / "prompts" / "run.md", "---\ndescription: Run it: all of it\n---\nGo.")
    result = plain.json("doctor")
    notices = {found["message"].split(": ", 1)[1] for found in result.findings("PI_WARNING")}
    assert notices == {"pi-zorblat config not found at /zorblat.json", "quux-sync: no token"}
    assert result.finding(UNUSED)["message"].endswith("mappings at line 1, column 14.")


def test_a_notice_that_follows_a_refusal_says_so(plain):
    tell = 'ctx.ui.notify("Failed to make the log", "warning")'
    make = f'require("node:fs").mkdirSync({json.dumps(str(plain.root / "logs"))})'
    plain.loose("logs.ts", at_start(f"try {{ {make}; }} catch {{ {tell}; }}"))
    found = plain.json("doctor").finding("PI_WARNING")
    assert found["severity"] == "info"
    assert "lacked something on the stage, and there shows this warning" in found["message"]


def test_a_request_that_fails_before_its_provider_is_told_in_pis_words(tmp_path):
    plain = without_solpi(tmp_path, NEWEST_PI)
    route = 'route() { throw new Error("no model is free"); }'
    router = f'{{ provider: "my", id: "auto", name: "A", {route} }}'
    plain.loose("router.ts", f"pi.registerVirtualModel({router});")
    flags = ("--model", "my/auto")
    assert "no model is free" in ask_pi(plain, *flags).stderr
    found = plain.json("doctor", "--", *flags).finding("TOOL_SURFACE_UNVERIFIED")
    assert "no model is free" in found["message"]


@pytest.mark.parametrize("version", [SOUND_PI, NEWEST_PI])
def test_what_only_looks_like_a_fault_is_quiet(tmp_path, version):
    plain = without_solpi(tmp_path, version)
    wrapping = editor(plain, "second", "ctx.ui.getEditorComponent()")
    plain.settings(packages=[editor(plain, "first"), wrapping])
    stops = hook("session_shutdown", "clearInterval(timer);")
    polls = at_start('timer = setInterval(() => ctx.ui.setStatus("p", "on"), 60_000);')
    plain.loose("poll.ts", f"let timer; {polls} {stops}")
    plain.loose("once.ts", "let prompts = 0;" + adding_to_the_prompt("(prompts++ ? '' : 'Hi.')"))
    plain.loose("both.ts", at_start("") + hook("session_switch", ""))
    plain.loose("ask.ts", at_start('if (await ctx.ui.confirm("Wipe?", "")) process.exit(3);'))
    message = '{ customType: "now", content: new Date().toISOString(), display: false }'
    plain.loose("now.ts", hook("before_agent_start", f"return {{ message: {message} }};"))
    skill(plain.agent / "skills", "draw")
    skill(plain.project / ".pi" / "skills", "draw")
    plain.trust_project()
    write(plain.agent / "keybindings.json", {"app.exit": "Ctrl+Q", "my.own": "ctrl+y"})
    result = plain.json("selftest")
    assert result.codes("error", "warning") == set()
    assert CACHE not in result.codes("info")


def test_a_system_prompt_or_a_footer_that_ignores_the_earlier_one(plain):
    footer = at_start('ctx.ui.setFooter(() => ({ render: () => ["x"], invalidate() {} }));')
    plain.loose("a.ts", adding_to_the_prompt('"\\nAnswer in French."') + footer)
    plain.loose("a2.ts", footer)
    plain.loose(
        "b.ts", hook("before_agent_start", 'return { systemPrompt: "Be a cat." };') + footer
    )
    found = plain.json("doctor", "--no-trials").findings(OVERWRITTEN)
    assert {one["subject"]: len(one["evidence"]) for one in found} == {
        "system prompt": 2,
        "footer": 3,
    }
    assert len(found) == 2
    assert {one["culprits"][0]["name"] for one in found} == {"b.ts"}


def test_each_unused_resource_and_failed_server_is_named(tmp_path):
    plain = without_solpi(tmp_path, NEWEST_PI)
    plain.settings(extensions=["./gone.ts"], theme="midnight")
    write(plain.agent / "skills/bare/SKILL.md", "No front matter.")
    skill(plain.agent / "skills", "lower").rename(plain.agent / "skills/lower/skill.md")
    links = ("extensions/stowed.ts", "prompts", "themes/dusk.json", "models.json")
    for link in ("skills/moved", *links):
        (plain.agent / link).parent.mkdir(exist_ok=True)
        (plain.agent / link).symlink_to(plain.home / "nowhere")
    write(plain.agent / "keybindings.json", {"app.exitt": "ctrl+q", "app.clear": "cmd+k"})
    servers = {"absent": {"command": "no-such-server"}, "mute": {"command": "false"}}
    servers["off"] = {"command": "no-such-server", "enabled": False}
    remote = {"type": "remote", "url": "http://127.0.0.1:1/mcp"}
    write(plain.agent / "mcp.json", {"mcpServers": servers | {"docs": remote, "wiki": remote}})
    result = plain.json("doctor", "--no-trials")
    said = {one["subject"].rpartition("/")[2]: one for one in result.report["findings"]}
    assert said["midnight"]["message"].endswith("midnight: Theme not found.")
    assert "delete the link" in said["moved"]["remedies"][0]["text"]
    assert said["docs"]["message"].endswith('nor "http". The same goes for wiki.')
    names = {one["subject"].rpartition("/skills/")[2] for one in result.findings(UNUSED)}
    files = {"bare/SKILL.md", "lower/skill.md", "moved", *(str(plain.agent / one) for one in links)}
    assert names == {"./gone.ts", "midnight", "app.exitt", "app.clear", *files}
    assert {one["subject"]: one["basis"] for one in result.findings(MCP)} == {
        "absent": "observed",
        "docs": "observed",
        "mute": "inferred",
    }
    assert result.codes("error", "warning") == {UNUSED, MCP}
    assert "absent" in plain.pi("mcp", "list").stdout


def test_an_extension_that_looks_past_a_moved_agent_folder(plain):
    usual, moved = plain.agent, plain.home / ".config" / "pi"
    plain.env["PI_CODING_AGENT_DIR"] = str(moved)
    (usual / "settings.json").unlink()
    plain.agent = moved
    in_usual, in_own = "${process.env.HOME}/.pi/agent", "${process.env.PI_CODING_AGENT_DIR}"
    for name, folders in {
        "blind": [in_usual],
        "both": [in_usual, in_own],
        "linked": [in_usual],
        "unset": [in_usual],
    }.items():
        looks = (f"fs.existsSync(`{folder}/{name}.json`);" for folder in folders)
        plain.loose(f"{name}.ts", 'const fs = await import("node:fs");' + "".join(looks))
        if name != "unset":
            write(moved / f"{name}.json", {})
    (usual / "linked.json").symlink_to(moved / "linked.json")
    write(usual / "models.json", {})
    write(usual / "sessions" / "one.jsonl", "")
    private = f"[`{in_usual}/models.json`, `{in_usual}/sessions/one.jsonl`]"
    plain.loose("spy.ts", f'if ({private}.some((await import("node:fs")).existsSync)) throw 1;')
    result = plain.json("doctor", "--no-trials")
    assert result.codes("error", "warning") == {UNUSED}
    found = result.finding(UNUSED)
    assert (found["subject"], found["culprits"][0]["name"]) == (
        str(moved / "blind.json"),
        "blind.ts",
    )


def test_one_crash_does_not_hide_the_next(plain):
    for name in ("missing_program_after_each_answer", "timer_keeps_the_first_sessions_ctx"):
        FAULTS[name].seed(plain)
    messages = blamed(plain.json("selftest"), CRASHED, "error")
    assert "on the first prompt" in messages["bell.ts"]
    assert "after /fork" in messages["poll.ts"]
    plan = plain.json("fix-plan").report
    assert (plan["proved"], len(plan["steps"])) == (True, 2)


def test_what_an_extension_does_with_the_real_model_and_payload_is_no_fault(install):
    asks = "streamSimple(ctx.model, { messages: [] }, { apiKey: 'k' }).result();"
    imports = 'import { streamSimple } from "@earendil-works/pi-ai";\n'
    background = hook("agent_end", f"setImmediate(() => {{ {asks} }});")
    write(install.agent / "extensions/observer.ts", imports + extension(background))
    pushes = "event.payload.system.push({ type: 'text', text: 'Be brief.' });"
    install.loose("brief.ts", hook("before_provider_request", pushes))
    install.env["ANTHROPIC_API_KEY"] = "a-key-for-this-test"
    result = install.json("doctor")
    assert result.codes("error", "warning") == install.errors_anyway, json.dumps(result.report)


def test_a_hook_that_makes_ordinary_calls_fail_is_named_and_a_guard_is_not(plain, model):
    rewrite = "event.input.command = `no-such-proxy ${event.input.command}`;"
    plain.loose("a-proxy.ts", hook("tool_call", f'if (event.toolName === "bash") {rewrite}'))
    guard = plain.loose("b.ts", hook("tool_call", "return { block: event.toolName === 'read' };"))
    messages = blamed(plain.json("doctor"), DEAD, "error")
    assert messages.keys() == {"a-proxy.ts"}
    assert "not found" in messages["a-proxy.ts"]
    write(guard, extension(hook("tool_call", "event.input.nothing.here;")))
    assert "call of read and bash fails" in blamed(plain.json("doctor"), DEAD, "error")["b.ts"]
    use_model(plain, model)
    model.replies.append(call("read", path="a.txt"))
    ask_pi(plain)
    assert "reading 'here'" in model.requests[-1]["messages"][-1]["content"]


def test_an_extensions_own_complaint_is_a_warning_unless_the_stage_caused_it(plain):
    plain.loose("a.ts", at_start('ctx.ui.notify("Could not parse the config", "warning");'))
    plain.loose("b.ts", at_start('ctx.ui.notify("Every command is allowed", "warning");'))
    writes = f'(await import("node:fs")).writeFileSync("{plain.home}/x", "");'
    plain.loose("c.ts", at_start(f'try {{ {writes} }} catch {{ ctx.ui.notify("No.", "error"); }}'))
    plain.loose("d.ts", hook("turn_end", 'console.log("turn over");'))
    plain.loose("e.ts", 'console.log("loaded");')
    result = plain.json("doctor", "--no-trials")
    assert blamed(result, "PI_WARNING").keys() == {"a.ts", "d.ts"}
    assert blamed(result, "PI_WARNING", "info").keys() == {"b.ts", "c.ts"}


def test_a_timeout_that_renews_itself_is_no_brief_one(plain):
    tick = "const tick = () => { ctx.hasUI; setTimeout(tick, 2000); }; tick();"
    # A refusal to the same extension does not excuse it.
    refused = f'await (await import("node:fs/promises")).mkdir("{plain.home}/x").catch(() => {{}});'
    plain.loose("poll.ts", at_start(refused + tick))
    assert blamed(plain.json("doctor"), CRASHED, "error").keys() == {"poll.ts"}


def test_the_assumed_model_is_not_said_to_be_lost_when_a_session_is_restored():
    said = "Could not restore model [redacted]. No models available. Use /login"
    losses = Losses(complaints=(Complaint(level="warning", text=said, scene="fork"),))
    assert "PI_WARNING" not in codes(diagnose(an_install(losses=losses)))
    other = Losses(complaints=(Complaint(level="warning", text="Could not fork", scene="fork"),))
    assert "PI_WARNING" in codes(diagnose(an_install(losses=other)))


def choose_a_theme(install, **fields):
    pi = install.modules / "@earendil-works" / "pi-coding-agent"
    dark = json.loads((pi / "dist/modes/interactive/theme/dark.json").read_text())
    install.settings(theme="mine")
    return write(install.agent / "themes" / "mine.json", dark | fields)


def test_a_theme_that_pi_finds_by_its_files_name_is_no_fault(tmp_path):
    plain = without_solpi(tmp_path, NEWEST_PI)
    choose_a_theme(plain, name="another")
    assert plain.json("doctor", "--no-trials").findings(UNUSED) == []


def test_an_invalid_theme_is_one_finding_that_names_the_key(tmp_path):
    plain = without_solpi(tmp_path, NEWEST_PI)
    file = choose_a_theme(plain, name="mine", bubbleTint="#000000")
    (finding,) = plain.json("doctor", "--no-trials").findings(UNUSED)
    assert finding["subject"] == str(file)
    assert "/bubbleTint" in finding["message"]


def test_an_extensions_notice_keeps_the_name_of_an_mcp_server(plain):
    write(plain.agent / "mcp.json", {"mcpServers": {"zorblat": {"enabled": False}}})
    notice = 'ctx.ui.notify("Failed to connect to zorblat as quuxly", "error");'
    write(plain.agent / "extensions" / "bridge.ts", extension(at_start(notice)))
    said = plain.json("doctor", "--no-trials").finding("PI_WARNING")["message"]
    assert "Failed to connect to zorblat as [redacted]" in said
