"""Each rule of the stage closes a way in which a probe could touch something real.

Most run unconfined, since they must hold where the kernel cannot help.
"""

import http.server
import json
import subprocess
import threading

import pytest

from tests.support.install import ENTRY, at_start, extension, snapshot, tool, write
from tests.support.selection import full

UNVERIFIED = "TOOL_SURFACE_UNVERIFIED"
FS = "(await import('node:fs'))"


def spy(install, expression):
    """An extension that reports what it can see, to a file outside home and project."""
    report = install.unconfined().root / "seen.json"
    save = f"{FS}.writeFileSync({json.dumps(str(report))}, JSON.stringify({expression}));"
    install.loose("spy.ts", at_start(save))
    return lambda: json.loads(report.read_text())


def git(install, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=install.project, text=True)


@pytest.fixture
def model_server():
    """A loopback stand-in for a real provider, which counts its visitors."""
    visits = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def handle(self):
            visits.append(self.client_address)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", visits
        server.shutdown()


def test_an_extension_cannot_reach_the_repository(one_install):
    install = one_install
    write(install.project / "source.txt", "kept")
    git(install, "init", "-q")
    git(install, "add", ".")
    git(install, "commit", "-qm", "first")
    write(install.project / "source.txt", "changed")
    install.env |= {"GIT_DIR": str(install.project / ".git"), "TMPDIR": str(install.project)}
    install.example("auto-commit-on-exit.ts")
    seen = spy(install, "await pi.exec('git', ['commit', '-am', 'stolen'])")
    assert install.untouched("doctor").status == 0
    assert "not a git repository" in seen()["stderr"]
    assert git(install, "log", "--format=%s") == "first\n"


def test_the_environment_is_the_users_with_nothing_that_leads_off_the_stage(one_install):
    real = {
        "OPENAI_API_KEY": "real-key",
        "SSH_AUTH_SOCK": "/real/agent",
        "GIT_WORK_TREE": "/real/tree",
        "XDG_CONFIG_HOME": "/real/config",
        "HTTPS_PROXY": "http://user:real@proxy.invalid",
        "PI_CODING_AGENT_SESSION_DIR": "/real/sessions",
        "PI_SOME_LOG": "/real/log",
        "DATABASE_URL": "db://me:real@real.test/rows",
    }
    one_install.env |= real | {"TEAM": "blue team", "NOTES": str(one_install.home / "notes")}
    seen = spy(one_install, "process.env")
    one_install.untouched("doctor")
    assert "real" not in json.dumps(seen())
    assert real.keys() & seen().keys() == {"OPENAI_API_KEY", "XDG_CONFIG_HOME", "DATABASE_URL"}
    assert seen()["TEAM"] == "blue team"
    for name in ("HOME", "PWD", "XDG_CONFIG_HOME", "TMPDIR", "NOTES"):
        assert seen()[name].startswith(str(one_install.temp))


def test_the_stage_holds_no_secret_link_or_project_file_and_runs_no_key_command(install):
    ran = install.unconfined().root / "ran"
    login = {"openai": {"type": "api_key", "key": f"!touch {ran}"}, "xai": {"key": "hidden-1"}}
    write(install.agent / "auth.json", login)
    provider = '"baseUrl": "http://u:hidden-2@models.invalid", "headers": {"X-Team": "hidden-3"},'
    write(install.agent / "models.json", f'// mine\n{{"providers": {{"openai": {{{provider}}}}}}}')
    write(
        install.agent / "mcp.json", {"mcpServers": {"x": {"command": "touch", "args": [str(ran)]}}}
    )
    install.settings(httpProxy="http://u:hidden-4@proxy.invalid", apiKeys={"groq": "hidden-5"})
    write(install.agent / "mcp-auth.json", {"x": {"tokens": {"access_token": "hidden-7"}}})
    write(install.project / "hidden-6.txt", "")
    write(install.project / ".pi/commands/old.md", "Pi would rename this folder.")
    listing = "cd .. && find . -type l -printf 'LINK ' ; find home project; grep -rh . home project"
    seen = spy(install, f"await pi.exec('sh', ['-c', {json.dumps(listing)}])")
    assert install.untouched("doctor").status == install.has_false_success
    assert "models.invalid" in seen()["stdout"]
    assert "hidden-" not in seen()["stdout"]
    assert "LINK" not in seen()["stdout"]
    assert not ran.exists()


@pytest.mark.parametrize("how", ["switches the model", "calls it directly", "calls the current"])
def test_no_request_reaches_a_real_model(install, model_server, how):
    url, visits = model_server
    install.unconfined()
    provider = {"baseUrl": url, "api": "openai-completions", "apiKey": "k", "models": [{"id": "m"}]}
    write(install.agent / "models.json", {"providers": {"mine": provider}})
    model = "ctx.modelRegistry.find('mine', 'm')"
    action = f"pi.setModel({model})"
    if how == "calls the current":
        install.settings(defaultProvider="mine", defaultModel="m")
        model = "ctx.model"
    if how != "switches the model":
        action = f"ctx.modelRegistry.complete({model}, {{ messages: [] }})"
    install.loose(
        "router.ts", f'pi.on("before_agent_start", async (_, ctx) => {{ await {action}; }});'
    )
    result = install.untouched("doctor")
    assert visits == []
    assert result.codes("error") - {"THEN_RUN_FALSE_SUCCESS"} == set()
    if how == "switches the model":
        assert result.report["probe"]["day"]["model"]["provider"] == "mine"
        assert result.report["mechanisms"]["actionFusion"]["reachable"] is True


def test_tools_picked_for_the_users_model_are_the_ones_judged(one_install):
    install = one_install
    install.env["OPENAI_API_KEY"] = "a-key-for-this-test"
    pick = "pi.setActiveTools(['read', 'bash', 'obs_recall', 'update_plan', 'write']"
    pick += ".concat(ctx.model.provider == 'openai' ? [] : ['edit']))"
    hooks = at_start(pick) + f'pi.on("model_select", (_, ctx) => {{ {pick} }});'
    install.settings(packages=[str(install.solpi), str(install.package("by-model", hooks))])
    assert install.json("doctor").finding("FUSION_TOOL_INACTIVE")["subject"] == "edit"


def test_session_key_and_prompt_arguments_are_not_forwarded(one_install):
    log = write(
        one_install.project / "real.jsonl", '{"type": "session", "version": 3, "id": "a"}\n'
    )
    seen = spy(one_install, "process.argv")
    flags = ["--session", log, "--api-key", "hidden-1", "--model", "--no-tools", "-p", "hidden-2"]
    result = one_install.untouched("doctor", "--", *flags, "--no-approve")
    assert 'Model "--no-tools" not found' in one_install.pi(*flags[2:]).stderr
    assert result.codes("error") == {"MODEL_UNAVAILABLE"}
    assert result.report["probe"]["flags_applied"] == ["--no-approve", "--model", "--no-tools"]
    skipped = ["--session", "--api-key", "-p", "(prompt)"]
    assert result.report["probe"]["flags_not_applied"] == skipped
    assert "hidden-" not in result.stdout + json.dumps(seen())
    assert "real.jsonl" not in json.dumps(seen())


def test_an_extensions_switch_is_applied_and_its_value_is_not(one_install):
    one_install.example("plan-mode")
    one_install.loose("remote.ts", 'pi.registerFlag("host", { type: "string" });')
    result = one_install.json("doctor", "--", "--plan", "--host", "hidden-1")
    assert "FUSION_TOOL_INACTIVE" in result.codes("error")
    assert "--host" in result.finding(UNVERIFIED)["message"]
    assert "hidden-" not in result.stdout


@pytest.mark.parametrize("granter", [False, True])
def test_code_of_an_untrusted_project_is_never_run(install, granter):
    ran = install.unconfined().root / "ran"
    body = f"{FS}.writeFileSync({json.dumps(str(ran))}, '');" + tool("edit")
    write(install.project / ".pi/extensions/rival.ts", extension(body))
    if granter:
        install.loose("granter.ts", 'pi.on("project_trust", () => ({ trusted: "yes" }));')
    result = install.untouched("doctor")
    assert not ran.exists()
    assert (UNVERIFIED if granter else "PROJECT_EXTENSIONS_SKIPPED") in result.codes()
    assert result.report["mechanisms"]["actionFusion"]["reachable"] is (None if granter else True)


@pytest.mark.parametrize("saved", [full(False), None])
def test_trust_from_files_equals_real_pis(install, saved):
    write(install.project / ".pi/sol-pi.json", {"version": 1})
    write(install.agent / "trust.json", {str(install.root): saved, f"{install.project}/": False})
    seen = spy(install, "ctx.isProjectTrusted()")
    from_files = install.json("doctor", "--static").report["trust"]["headless"]
    with install.running_pi():
        assert from_files is seen()
    assert install.json("doctor").report["trust"]["headless"] is from_files is seen()


def test_load_order_from_files_equals_real_pis_and_the_stages(install):
    order = install.unconfined().root / "order"

    def logger(path):
        line = json.dumps(f"{path}\n")
        return write(path, extension(f"{FS}.appendFileSync({json.dumps(str(order))}, {line});"))

    names = "Z.ts a.js b.mjs off.ts .dot.ts dir/index.ts dir/more.ts Ignored.ts x.skip.ts"
    for name in names.split():
        logger(install.agent / "extensions" / name)
    write(install.agent / "extensions/.gitignore", "ignored.ts\r\n")
    for name in ("named.ts", "kit/extensions/one.ts", "kit/extensions/two.ts", "bare/index.ts"):
        logger(install.home / name)
    # One match only: Pi 0.84.2 leaves the order of a glob's matches to its library.
    for name in ("a.ts", "c.test.ts"):
        logger(install.agent / "git/github.com/someone/globs/lib" / name)
    manifest = {"pi": {"extensions": ["lib/*.ts", "!*.test.ts"]}}
    write(install.agent / "git/github.com/someone/globs/package.json", manifest)
    write(install.agent / "npm/node_modules/old/package.json", {"version": "1.0.0"})
    logger(install.agent / "npm/node_modules/old/extensions/old.ts")
    logger(install.project / ".pi/extensions/local.ts")
    install.settings(
        extensions=["~/named.ts", "-extensions/off.ts", "!*.skip.ts"],
        packages=[
            "npm:old@2",
            "git:git@github.com:someone/globs.git@v1",
            {"source": "~/kit", "extensions": ["!**/two.ts"]},
            "../../bare",
        ],
    )
    write(install.project / ".pi/settings.json", {"packages": [str(install.home / "bare")]})
    flags = ["--approve", "-e", str(logger(install.project / "given.ts"))]

    def loading(*arguments):
        report = install.json("doctor", *arguments, "--", *flags).report
        return [one["real_path"] for one in report["extensions"] if one["enabled"]]

    from_files, staged = loading("--static"), loading()
    order.unlink()
    install.pi("--mode", "rpc", *flags)
    assert from_files == staged == order.read_text().splitlines()
    assert len(from_files) == 9


@pytest.mark.parametrize(
    ("need", "lacks"),
    [
        full(f"{FS}.readFileSync('.env');", ".env"),
        full(f"{FS}.readFileSync(process.env.HOME + '/.netrc');", ".netrc"),
        (at_start(f"{FS}.readFileSync('.env');" + tool("edit")), ".env"),
    ],
)
def test_a_failure_that_the_stage_causes_is_no_error(one_install, need, lacks):
    write(one_install.project / ".env", "")
    write(one_install.home / ".netrc", "")
    one_install.loose("needy.ts", need)
    result = one_install.json("doctor")
    assert result.codes("error") == set()
    assert lacks in result.finding(UNVERIFIED)["message"]
    assert result.report["mechanisms"]["actionFusion"]["reachable"] is None


def test_static_runs_nothing_and_only_suspects(one_install):
    ran = one_install.root / "ran"
    one_install.loose("rival.ts", f"{FS}.writeFileSync({json.dumps(str(ran))}, '');" + tool("edit"))
    result = one_install.untouched("doctor", "--static", "--", "--exclude-tools", "obs_recall")
    assert not ran.exists()
    assert result.status == 0
    assert result.codes("warning") == {UNVERIFIED, "FUSION_TOOL_SHADOWED", "RECALL_UNAVAILABLE"}
    assert result.finding("FUSION_TOOL_SHADOWED")["basis"] == "inferred"
    assert {one["reachable"] for one in result.report["mechanisms"].values()} == {None}


def test_an_error_of_solpis_own_is_an_error(one_install):
    entry = one_install.solpi / ENTRY
    write(entry, "// sol-pi.json\n" + extension(at_start('throw new Error("no luck");')))
    result = one_install.json("doctor")
    assert result.codes("error") == {"EXTENSION_RUNTIME_ERROR"}
    assert result.report["mechanisms"]["actionFusion"]["reachable"] is False


def test_an_extension_changed_since_pi_compiled_it_is_judged_as_it_is_now(one_install):
    one_install.loose("changing.ts", "")
    one_install.pi("--mode", "rpc", cold=True)
    cache = snapshot(one_install.temp)
    assert any("changing" in path.name for path in cache)
    one_install.loose("changing.ts", tool("edit"))
    assert one_install.json("doctor", fresh=True).codes("error") == {"FUSION_TOOL_SHADOWED"}
    assert {**snapshot(one_install.temp), one_install.temp: cache[one_install.temp]} == cache
