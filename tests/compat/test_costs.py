"""What extensions cost. A planted wait is only ever held to a lower bound, which no load breaks."""

import json

import pytest

from tests.support.install import at_start, extension, tool, write
from tests.support.kernels import IS_HIDDEN
from tests.support.loopback_model import ask_pi, loopback_model, use_model

TICK = "setInterval(() => {}, 1000)"
AT_SHUTDOWN = 'pi.on("session_shutdown", () => {{ {} }});'.format
WATCH = '(await import("node:fs")).watch(process.cwd(), () => {})'
ECHO = '(await import("node:child_process")).spawn("cat")'
LEAKY = {
    "interval.ts": f"{TICK};",
    "timeout.ts": at_start("setTimeout(() => {}, 3_600_000);"),
    "poller.ts": "const poll = () => { setTimeout(poll, 1000); }; poll();",
    "watcher.ts": at_start(f"{WATCH};"),
    "child.ts": at_start(f'{ECHO}.stdin.write("hello");'),
}
TIDY = {
    "clears.ts": f"const timer = {TICK};" + AT_SHUTDOWN("clearInterval(timer);"),
    "unrefs.ts": f"{TICK}.unref();",
    "needs-a-ui.ts": at_start(f"if (ctx.hasUI) {TICK};"),
    "closes.ts": f"const watcher = {WATCH};" + AT_SHUTDOWN("watcher.close();"),
    "kills.ts": f'const cat = {ECHO}; cat.stdin.write("hello");' + AT_SHUTDOWN("cat.kill();"),
    "brief.ts": at_start("setTimeout(() => {}, 200);"),
}


def wait(ms):
    return f"await new Promise((resolve) => setTimeout(resolve, {ms}));"


def blamed(result, code):
    return {found["culprits"][0]["name"]: found for found in result.findings(code)}


def test_only_what_is_left_running_is_blamed(install):
    for name, body in (LEAKY | TIDY).items():
        install.loose(name, body)
    found = blamed(install.untouched("doctor", "--no-trials"), "EXTENSION_KEEPS_PI_ALIVE")
    assert found.keys() == LEAKY.keys()
    unsure = {name for name in found if found[name]["basis"] == "inferred"}
    assert unsure == {"child.ts", "poller.ts"}


@pytest.mark.full
def test_pi_exits_with_the_tidy_ones(one_install):
    for name, body in TIDY.items():
        one_install.loose(name, body)
    with loopback_model() as model:
        use_model(one_install, model)
        assert ask_pi(one_install).answered


@pytest.mark.full
@pytest.mark.parametrize("name", LEAKY)
def test_pi_answers_and_stays_with_a_leaky_one(one_install, name):
    # Node fires a timer that is unref'd only while something else keeps it alive.
    still_here = 'setTimeout(() => { console.error("still here"); process.exit(9); }, 500).unref();'
    one_install.loose(name, LEAKY[name] + AT_SHUTDOWN(still_here))
    with loopback_model() as model:
        use_model(one_install, model)
        ended = ask_pi(one_install)
    assert (ended.stdout.strip(), ended.stderr.strip()) == ("DONE", "still here")


@pytest.mark.full
def test_a_wait_is_slow_even_where_nothing_was_compiled_before(one_install):
    write(one_install.agent / "extensions/loads.ts", wait(5000) + extension(""))
    one_install.loose("quick.ts", at_start(wait(100)))
    with loopback_model() as model:
        fetch = f'await fetch("{model.provider["baseUrl"]}", {{ method: "POST", body: "{{}}" }})'
        one_install.loose("retries.ts", f"try {{ {fetch}; }} catch {{ {wait(3500)} }}")
        found = blamed(one_install.json("doctor", fresh=True), "EXTENSION_SLOW")
    assert found.keys() == {"loads.ts"}
    assert "to each start of Pi, most of it while it loads" in found["loads.ts"]["message"]


@pytest.mark.skipif(IS_HIDDEN, reason="With no kernel's sandbox, no program starts")
def test_npx_does_not_wait_for_the_network_that_the_stage_withholds(one_install):
    with loopback_model() as registry:
        words = json.dumps(["--yes", f"--registry={registry.provider['baseUrl']}", "a-server"])
        run = f'const {{ stderr }} = await pi.exec("npx", {words});'
        tell = 'ctx.ui.notify(stderr.includes("ENOTCACHED") ? "no wait" : "a wait", "warning");'
        one_install.loose("serves.ts", at_start(run + tell))
        result = one_install.json("doctor", "--no-trials")
    (told,) = result.findings("PI_WARNING")
    assert told["message"].endswith("no wait")


def test_profile_puts_each_wait_and_each_text_where_it_was_planted(install):
    more = 'systemPrompt: event.systemPrompt + "x".repeat(1234)'
    hook = f'pi.on("before_agent_start", async (event) => {{ {wait(250)} return {{ {more} }}; }});'
    body = wait(200) + at_start(wait(150)) + hook + tool("todo")
    planted = write(install.agent / "extensions/planted.ts", wait(300) + extension(body))
    with loopback_model() as model:
        use_model(install, model)
        report = install.untouched("profile", fresh=True).report
        ask_pi(install)
    (entry,) = (entry for entry in report["extensions"] if entry["path"] == str(planted))
    hooks = {hook["event"]: hook["ms"] for hook in entry["hooks"]}
    figures = (entry["import_ms"], entry["factory_ms"], hooks["session_start"], entry["prompt_ms"])
    assert all(ms >= least for ms, least in zip(figures, (295, 195, 145, 245), strict=True))
    assert entry["startup_ms"] == pytest.approx(sum(figures[:3]), abs=2)
    assert (entry["text_chars"], entry["compile_cache"]) == (1234, "warm")
    assert entry["cold_startup_ms"] >= 640
    shares = [report["pi"], *report["packages"]]
    for figure in ("startup_ms", "request_chars"):
        assert sum(share[figure] for share in shares) == report["total"][figure]

    (sent,) = (sent for sent in model.requests[0]["tools"] if sent["function"]["name"] == "todo")
    assert entry["tool_chars"] == len(json.dumps(sent, separators=(",", ":")))


def test_profile_shows_no_cold_start_to_a_user_who_has_started_pi(one_install):
    one_install.pi("--mode", "rpc", cold=True).check_returncode()
    result = one_install.run("profile", fresh=True)
    assert result.status == 0
    assert "Pi itself" in result.stdout
    assert "cold" not in result.stdout.lower()
    assert max(map(len, result.stdout.splitlines())) <= 80


def test_profile_fails_when_pi_does_not_start(one_install):
    one_install.loose("broken.ts", "const = ;")
    result = one_install.json("profile")
    assert (result.status, result.report["total"]) == (1, None)
    assert result.codes("error")
