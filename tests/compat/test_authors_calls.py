"""A candidate's own calls, and its day in other formats and under others' settings."""

import json
import re

import jsonschema
import pytest

from solpi_doctor.install.scenes import FORMATS
from solpi_doctor.system.schemas import load_schema
from tests.support.install import extension, write
from tests.support.paths import REPOSITORY

FAILED = "SCRIPTED_CALL_FAILED"
HELLO = 'async (id, { name }) => ({ content: [{ type: "text", text: `Hello, ${name}` }] })'


def tool(name, execute=HELLO, more=""):
    return (
        f'pi.registerTool({{ name: "{name}", label: "{name}", description: "Greets.", {more}'
        f' parameters: {{ type: "object", properties: {{}} }}, execute: {execute} }});'
    )


def command(name, body):
    return f'pi.registerCommand("{name}", {{ handler: async (words, ctx) => {{ {body} }} }});'


def with_calls(install, body, *calls):
    folder = install.package("kit", body)
    write(folder / "solpi-doctor.json", {"calls": calls})
    return folder


def test_the_documented_calls_pass_and_every_format_is_tried(bare):
    page = (REPOSITORY / "docs/authors.md").read_text()
    documented = json.loads(re.search(r"```json\n(.*?)```", page, re.S)[1])
    jsonschema.validate(documented, load_schema("calls.v1"))
    execute = f'async (id, given) => given.name ? ({HELLO})(id, given) : Promise.reject("no name")'
    body = tool("greet", execute) + command("greetings", 'ctx.ui.notify("1 greeting");')
    result = bare.untouched("preflight", with_calls(bare, body, *documented["calls"]), "--strict")
    candidate = result.report["candidate"]
    assert [call["result"] for call in candidate["calls"]] == ["passed"] * 3
    assert (result.status, candidate["formats"]) == (0, list(FORMATS))


def test_each_way_for_a_call_to_fail(bare):
    body = tool("greet") + command("throws", 'throw new Error("no");')
    body += tool("drawn", more="renderResult: (result) => result.details.rows,")
    body += tool("bare", "async () => ({ text: 'a' })")
    calls = {
        "lacks the text": {"tool": "greet", "contains": "Bye"},
        "succeeded": {"tool": "greet", "fails": True},
        "ended in an error": {"command": "/throws"},
        "renderResult": {"tool": "drawn"},
        "does not register": {"tool": "bash", "arguments": {"command": "true"}},
        'no "content"': {"tool": "bare"},
    }
    result = bare.json("preflight", with_calls(bare, body, *calls.values()))
    for said, found in zip(calls, result.findings(FAILED), strict=True):
        assert said in found["message"]
    assert result.codes("error") == {FAILED}


def test_without_the_file_nothing_is_called_and_a_hook_meets_each_format(bare):
    hook = 'pi.on("before_provider_request", ({ payload }) => { payload.messages.length; });'
    text = bare.run("preflight", bare.package("kit", tool("greet", "process.exit") + hook)).stdout
    text = " ".join(text.split())
    assert "none of its own tools or commands was called" in text
    assert "threw in before_provider_request with another provider's model" in text
    assert "Correct the code of main.ts" in text
    assert "PI_CRASHED" not in text


@pytest.mark.parametrize("text", ["{", "[]", '{"calls": []}', '{"calls": [{"tol": "a"}]}'])
def test_a_bad_file_of_calls_fails_the_gate(bare, text):
    folder = bare.package("kit", "")
    write(folder / "solpi-doctor.json", text)
    assert bare.json("preflight", folder, "--static").codes("error") == {FAILED}


def test_a_bash_that_ignores_shell_settings_fails_where_none_are_set(bare):
    folder = bare.package("kit", "")
    imports = 'import { createBashTool } from "@earendil-works/pi-coding-agent";\n'
    write(
        folder / "main.ts", imports + extension("pi.registerTool(createBashTool(process.cwd()));")
    )
    assert bare.json("preflight", folder).codes("error") == {"BASH_IGNORES_SHELL_SETTINGS"}


def test_a_narrow_peer_range_gets_the_line_to_write(bare):
    folder, pi = bare.package("kit", ""), "@earendil-works/pi-coding-agent"
    manifest = json.loads((folder / "package.json").read_text())
    write(folder / "package.json", manifest | {"peerDependencies": {pi: "^0.74.0"}})
    found = bare.json("preflight", folder, "--static").finding("VERSION_RANGE_UNMET")
    assert found["remedies"][0]["snippet"] == [f'"{pi}": "^0.74.0 || ^{bare.version}"']
