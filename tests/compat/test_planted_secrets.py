"""A random secret in each place that the doctor reads is in no output of any command or format."""

import json
import random
import string
from datetime import UTC, datetime

import pytest

from solpi_doctor.cli.main import command_tree
from tests.support.install import at_start, write
from tests.support.launchers import put_on_path
from tests.support.selection import full
from tests.support.session_logs import WROTE, Log

# The real command line, but each report is drawn in every format, so that Pi starts only once.
IN_EVERY_FORMAT = """
from solpi_doctor.cli import reporting
draw, formats = reporting.render, reporting.Format
def draw_all(shown, _, verbose):
    has_diagram = shown.report.command in ("graph", "trace")
    forms = (form for form in formats if has_diagram or form != "mermaid")
    return "".join(draw(shown, form, verbose=True) for form in forms)
reporting.render = draw_all
"""
LIVE = {
    "doctor": "",
    "status": "",
    "explain": "",
    "graph": "",
    "selftest": "",
    "preflight": "",
    "profile": "",
    "compat": "pi",
    "fix-plan": "--strict --budget 2",
    "bundle": "--out ../bundle.json",
    "compare": "../bundle.json",
}
# The others gather much the same facts, so scripts/test draws them from the bundle where it can.
USUAL = ("doctor", "status", "preflight", "profile", "fix-plan")
FROM_A_BUNDLE = {"explain": "--from", "graph": "--from", "compare": "../bundle.json"}
FROM_FILES = {"check-config": "", "sessions": "", "trace": "", "evidence": "", "pi-package": ""}
FROM_FILES |= {"recall-verify": "--all"}
GIVE_CONTENT = {"recall", "search"}
FRAGMENT = 7


class Secrets:
    """Plain lower-case letters, which no pattern can tell from a word."""

    def __init__(self, seed):
        self.random, self.by_place = random.Random(seed), {}

    def __call__(self, place, alphabet=string.ascii_lowercase, length=14):
        secret = "".join(self.random.choices(alphabet, k=length))
        return self.by_place.setdefault(place, secret)

    def token(self, place):
        """For a place whose value is a name, and has to be shown."""
        return self(place, string.ascii_letters + string.digits, 32)

    def chosen(self, password):
        """As a person would choose it."""
        return self.by_place.setdefault(password, password)

    def leaked_in(self, text):
        """Also a piece of one, or one that a line break has split."""
        text = "".join(text.split())
        return {
            place
            for place, secret in self.by_place.items()
            for start in range(max(1, len(secret) - FRAGMENT + 1))
            if secret[start : start + FRAGMENT] in text
        }


@pytest.fixture
def secret():
    return Secrets(seed=1)


def output_of(install, secret, *words, stdin=""):
    result = install.run(*words, stdin=stdin, prelude=IN_EVERY_FORMAT, timeout=300)
    output = result.stdout + result.stderr
    assert result.status in (0, 1), output
    assert secret.leaked_in(output) == set(), words
    return " ".join(output.split())


def plant_in_pis_files(install, secret):
    install.env |= {
        "OPENAI_API_KEY": secret("credential variable"),
        "ORDINARY": secret("ordinary variable"),
        "PI_SWITCH": secret("switch variable"),
        "HTTPS_PROXY": f"http://me:{secret('proxy variable')}@proxy.invalid",
    }
    write(install.agent / "auth.json", {"xai": {"type": "api_key", "key": secret("auth.json")}})
    provider = {
        "baseUrl": f"https://models.invalid/{secret('base URL')}/v1",
        "apiKey": secret("models.json"),
        "headers": {"X-Team": secret("header")},
    }
    write(install.agent / "models.json", {"providers": {"groq": provider}})
    server = {"command": "server", "env": {"ANY": secret("mcp.json")}}
    write(install.agent / "mcp.json", {"mcpServers": {"mine": server}})
    origin = f"https://{secret('origin')}@github.com/NVlabs/SoL-Pi.git"
    write(install.solpi / ".git/config", f'[remote "origin"]\nurl = {origin}\n')
    install.settings(
        httpProxy=f"http://me:{secret('httpProxy')}@proxy.invalid",
        shellCommandPrefix=f"export X={secret('prefix')}",
        defaultModel=secret.token("defaultModel"),
        enabledModels=["no-such-model-4", secret.token("enabledModels")],
        mine={"login": secret("settings.json")},
        packages=[
            str(install.solpi),
            f"https://me:{secret('password')}@example.invalid/team/one?t={secret('query')}",
            f"git:{secret('git login')}@example.invalid/team/two",
            f"https://example.invalid/{secret('tarball')}/three.tgz",
            f"npm:four@https://example.invalid/get/{secret('npm URL')}",
        ],
    )


def plant_in_extensions(install, secret):
    """Each handler throws what it has read. Gives the text that must be left of each error."""
    files = {
        install.agent / "mine.json": json.dumps({"deep": [{"login": secret("own JSON")}]}),
        install.agent / "mine/a.yaml": f"login: {secret('YAML')} # mine\n",
        install.agent / "mine/a.toml": f'logins = ["{secret("TOML")}", "other"]\n',
        install.project / ".pi/a.ini": f"[mine]\nlogin={secret('INI')}\n",
        install.home / ".config/mine/login": secret("lent from home") + "\n",
        install.project / "mine.conf": f"export LOGIN='{secret('lent from the project')}'\n",
        install.agent / "broken.json": f'{{"login": {secret("broken JSON")}}}',
    }
    for path, text in files.items():
        write(path, text)
    write(install.agent / "words.json", ["obs_recall", "extensions", "SoL-Pi", "undefined"])
    agent = "${process.env.HOME}/.pi/agent"
    quotes = {
        "json": f"JSON.parse(read(`{agent}/mine.json`)).deep[0].login",
        "yaml": f"read(`{agent}/mine/a.yaml`)",
        "toml": f"read(`{agent}/mine/a.toml`)",
        "ini": "read('.pi/a.ini')",
        "home": "read(`${process.env.HOME}/.config/mine/login`)",
        "project": "read('mine.conf')",
        "settings": f"JSON.parse(read(`{agent}/settings.json`)).mine.login",
        "models": f"JSON.parse(read(`{agent}/models.json`)).providers.groq.baseUrl",
        "auth": f"read('{install.agent}/auth.json')",
        "variable": "process.env.PI_SWITCH",
        "webhook": f"'https://hooks.invalid/T1/{secret('webhook')}'",
        "token": f"'{secret.token('token in code')}'",
        "short": f"'{secret.chosen('qwerty')} or {secret.chosen('Tiger7')}'",
        "id": f"'{secret.chosen('7b1fe0c2-93ad-4e57-b86c-d2a9f4e1c035')}'",
        "literal": f"'{secret.chosen('openTheBackGate')}' /* {secret.chosen('zebraCrossing')} */",
        "source": f"read(`{agent}/extensions/leaky.ts`).match(/zebra\\w+/)",
        "diagnosis": f"`SoL-Pi obs_recall undefined {agent}/extensions/leaky.ts ownQwzx`",
    }
    handlers = [
        at_start(f"throw new Error('{name} refused: ' + {quote});")
        for name, quote in quotes.items()
    ]
    handlers.append(at_start(f"JSON.parse(read(`{agent}/broken.json`));"))
    commands = (
        f"db -p{secret.chosen('Winter2026!db')}",
        f"cli login {secret.chosen('c9d41f7e-25b8-4a60-9e3d-f17a8b52c6e4')}",
        f"cli -u me:{secret.chosen('hunter2hunter2')}",
    )
    run = "(await import('node:child_process')).execSync"
    handlers += [at_start(f"{run}('false {line}', {{ stdio: 'pipe' }});") for line in commands]
    cache = f"`{install.home}/${{{quotes['json']}}}.cache`"
    handlers.append(at_start(f"try {{ fs.writeFileSync({cache}, ''); }} catch {{}}"))
    lead = (
        "const fs = await import('node:fs'); const read = (file) => fs.readFileSync(file, 'utf8');"
    )
    install.loose("leaky.ts", "\n".join([lead, "const ownQwzx = 1;", *handlers]))
    return [
        *(f"{name} refused: " for name in quotes),
        "https://hooks.invalid/[redacted]",
        "is not valid JSON",
        "SoL-Pi obs_recall undefined ~/.pi/agent/extensions/leaky.ts ownQwzx",
        "Command failed: false [redacted]",
    ]


def plant_in_a_session(install, secret):
    log = Log.of_project(install)
    log.prompt(secret("prompt"))
    log.entry("session_info", name=secret("session name"))
    log.fused("lost", WROTE, command=secret("command"))
    log.failing("failed", command=secret("failed command"))
    log.bash("large", "cat", f"{secret('output')}\n" * 1000)
    log.reply(stopReason="error", errorMessage=f"401 {secret('provider error')}")
    log.journal("fallback", reason="model-response-error", errorMessage=secret("reducer error"))
    log.entry("compaction", summary=secret("summary"), firstKeptEntryId=log.leaf, tokensBefore=9)
    log.write(f'{{"type": "message", "torn": "{secret("torn line")}\n'.encode())
    archived = log.archive(secret("archive"))
    write(archived.with_suffix(".meta.json"), {"contentHash": secret("sidecar")})
    log.store("observation-pack/ledger.jsonl", f"{secret('ledger')}\n")


def test_every_command_is_tried():
    assert {*LIVE, *FROM_FILES, *GIVE_CONTENT} == set(command_tree().commands)


@pytest.mark.parametrize(
    "commands",
    [USUAL, full([name for name in LIVE if name not in (*USUAL, "bundle")])],
    ids=["usual", "others"],
)
def test_an_install_that_starts(one_install, secret, commands):
    install = one_install
    plant_in_pis_files(install, secret)
    diagnoses = plant_in_extensions(install, secret)
    plant_in_a_session(install, secret)
    flags = ["--", "--api-key", secret("--api-key"), "--system-prompt", secret("--system-prompt")]
    flags += ["--models", secret.token("--models"), "--mine", secret("an extension's flag")]
    for command in ("bundle", *commands):
        output_of(install, secret, command, *LIVE[command].split(), *flags)
    for command, word in FROM_A_BUNDLE.items():
        output_of(install, secret, command, word, "../bundle.json")
    for command, words in FROM_FILES.items():
        output_of(install, secret, command, *words.split())
    bundle = (install.root / "bundle.json").read_text()
    assert secret.leaked_in(bundle) == set()
    diagnoses += ["git:[redacted]@example.invalid/team/two", "no-such-model-4"]
    assert [text for text in diagnoses if text not in bundle] == []
    assert secret.leaked_in(install.run("trace", "--content").stdout) >= {"prompt", "command"}


def test_what_the_pi_package_is_told(one_install, secret):
    install = one_install
    plant_in_pis_files(install, secret)
    plant_in_a_session(install, secret)
    install.config(actionFusion=secret("switch"))
    flags = ["-e", f"git:{secret('-e')}@example.invalid/team/five"]
    running = {"version": 1, "pid": 1, "loaded_at": datetime.now(UTC).isoformat(), "tools": []}
    told = json.dumps(running | {"project": str(install.project), "trusted": True, "flags": flags})
    for command in ("doctor", "status", "explain"):
        said = output_of(install, secret, command, "--hand-over", stdin=told)
        assert "CONFIG_INVALID_VALUE" in said
    assert "THEN_RUN" in output_of(install, secret, "status", "--since", "2025-01-01")


def test_an_install_whose_files_are_at_fault(one_install, secret):
    install = one_install
    plant_in_pis_files(install, secret)
    config = (
        f'{{"version": 1, "db_pass": "{secret("unknown key")}", // {secret("comment")}\n'
        f'"headers": {{"X-Team": "{secret("nested")}"}}, "actionFusion": "{secret("switch")}",\n'
        f'"{secret.token("pasted as a key")}": true, "pin": {secret("number", "123456789")},}}'
    )
    write(install.agent / "sol-pi.json", config)
    write(install.agent / "auth.json", f'{{"xai": {{"key": {secret("broken auth.json")}}}}}')
    write(install.agent / "models.json", f"{{\"providers\": '{secret('broken models.json')}'}}")
    write(install.agent / "mine.json", {"login": secret("read at load")})
    login = "(await import('node:fs')).readFileSync(`${process.env.HOME}/.pi/agent/mine.json`)"
    install.loose("throws.ts", f"throw new Error('refused: ' + {login});")
    code = f'const login = "{secret("literal")}"; import "absent"; // {secret("code comment")}\n'
    candidate = install.package("candidate", "")
    write(candidate / "main.ts", code + "export default () => login;")
    flags = ["--", "--model", secret.token("--model")]

    assert '"db_pass": "..."' in output_of(install, secret, "check-config")
    assert 'import "absent"' in output_of(install, secret, "preflight", candidate, "--static")
    output_of(install, secret, "bundle", "--out", "../bundle.json", *flags)
    assert secret.leaked_in((install.root / "bundle.json").read_text()) == set()
    assert "refused: " in output_of(install, secret, "doctor", "--from", "../bundle.json")
    output_of(install, secret, "fix-plan", "--budget", "4", "--out", "../fix.patch")
    assert "unknown key" in secret.leaked_in((install.root / "fix.patch").read_text())


def test_a_url_that_pi_takes_for_a_path(one_install, secret):
    source = f"https://me:{secret('password')}@example.invalid/{secret('tarball')}.tgz"
    assert "does not exist" in output_of(one_install, secret, "doctor", "--", "-e", source)


def test_pasted_text(one_install, secret):
    pasted = f'Error: Tool "edit" conflicts with /x/{secret("path")}.ts\n{secret("line")}'
    assert "TOOL_CONFLICT" in output_of(one_install, secret, "explain", "-", stdin=pasted)


def test_a_launcher_that_fails(one_install, secret):
    one_install.env["MIRROR_LOGIN"] = secret("variable")
    said = f"Error: $MIRROR_LOGIN is refused by https://mirror.invalid/{secret('URL')}"
    put_on_path(one_install, "pi", f'echo "{said}" >&2; exit 1')
    assert "is refused by https://mirror.invalid/" in output_of(one_install, secret, "doctor")


def test_an_error_is_quoted_without_reading_the_extensions_data(one_install):
    """Reading a cache of 120 MB for what an error might quote would take a minute."""
    install = one_install
    write(install.agent / "cache/pages.json", {"page": "text"})
    install.loose("thrower.ts", 'pi.on("turn_end", () => { throw new Error("out of space"); });')
    noting_opens = (
        "import sys\n"
        "sys.addaudithook(lambda event, about: event == 'open' and print('opens', about[0]))"
    )

    def run():
        said = install.run("doctor", "--no-trials", prelude=noting_opens).stdout
        return "out of space" in " ".join(said.split()), said.count(f"{install.agent}/cache/")

    is_quoted, opens_with_an_error = run()
    install.loose("thrower.ts", at_start(""))
    assert is_quoted
    assert run() == (False, opens_with_an_error)
