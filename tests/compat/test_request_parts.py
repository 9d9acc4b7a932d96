"""`profile` against the request that a loopback server gets from real Pi."""

import json
import re

import pytest

from tests.compat.test_resources import SERVER
from tests.support.cli import Doctor
from tests.support.install import NEWEST_PI, SOUND_PI, Install, at_start, tool, write
from tests.support.loopback_model import ask_pi, loopback_model, use_model

RULES = 'Keep every "function" short, and name it for its job.\n' * 380
WORDY_SERVER = SERVER.replace(
    "inputSchema:", 'description: "Finds rows. ".repeat(400), inputSchema:'
)


def size(value):
    return len(json.dumps(value, separators=(",", ":"), ensure_ascii=False))


def size_of_text(text):
    return size(text) - len('""')


def skills(folder, count):
    for number in range(count):
        name, what = f"{folder.parent.name}-{number}", "Use it to check the <schema>. " * 12
        write(folder / name / "SKILL.md", f"---\nname: {name}\ndescription: {what}\n---\n")


def prompt_hook(prompt):
    return f'pi.on("before_agent_start", (event) => ({{ systemPrompt: {prompt} }}));'


def furnished(tmp_path, version):
    install = Install(tmp_path, version)
    write(install.project / "AGENTS.md", RULES)
    skills(install.agent / "skills", 30)
    write(install.project / "server.cjs", WORDY_SERVER)
    near = {"command": "node", "args": ["server.cjs", "find"], "exposure": "direct"}
    write(install.agent / "mcp.json", {"mcpServers": {"near-db": near}})
    return install


def profiled(install):
    """The report, its parts by kind and name, and real Pi's request."""
    with loopback_model() as model:
        use_model(install, model)
        report = install.untouched("profile", timeout=600).report
        assert model.requests == []
        assert ask_pi(install).answered
    sizes = [part["chars"] for part in report["parts"]]
    assert sizes == sorted(sizes, reverse=True)
    assert sum(sizes) == report["total"]["request_chars"]
    parts = {(part["kind"], part["name"]): part for part in report["parts"]}
    return report, parts, model.requests[0]


def declared(request, name):
    return sum(size(one) for one in request["tools"] if re.match(name, one["function"]["name"]))


def test_each_part_is_what_real_pi_sends(tmp_path):
    install = furnished(tmp_path, NEWEST_PI)
    write(install.agent / "APPEND_SYSTEM.md", "Answer in French. " * 50)
    kit = install.home / "src/kit"
    skills(kit / "skills", 3)
    notes = install.package(
        "notes", tool("note") + prompt_hook("event.systemPrompt + 'n'.repeat(900)")
    )
    install.settings(packages=[str(install.solpi), str(kit), str(notes)])
    install.loose(
        "hello.ts", at_start("pi.sendMessage({ customType: 'a', content: 'h'.repeat(700) });")
    )
    report, parts, sent = profiled(install)
    assert report["total"]["request_chars"] == pytest.approx(size(sent), rel=0.01)

    prompt = sent["messages"][0]["content"]
    entries = re.findall(r"(?s)  <skill>.*?</skill>\n", prompt)
    of_kit = sum(size_of_text(entry) for entry in entries if "<name>kit-" in entry)
    expected = {
        ("context-file", str(install.project / "AGENTS.md")): (size_of_text(RULES), None),
        ("system-prompt", str(install.agent / "APPEND_SYSTEM.md")): (900, None),
        ("skills", "kit"): (of_kit, 3),
        ("skills", str(install.agent / "skills")): (size_of_text("".join(entries)) - of_kit, 30),
        ("mcp-server", "near-db"): (declared(sent, "mcp__"), 1),
        ("tools", "notes"): (declared(sent, "note$"), 1),
        ("tools", "Pi"): (declared(sent, "(read|bash)$"), 2),
        ("hooks", "notes"): (900, None),
        ("hooks", "hello.ts"): (700, None),
    }
    assert {key: (parts[key]["chars"], parts[key]["count"]) for key in expected} == expected
    assert 0 < parts["pi", "Pi"]["chars"] < 4000
    by_package = {package["name"]: package["request_chars"] for package in report["packages"]}
    assert by_package["kit"] == of_kit


def test_what_a_hook_takes_out_is_not_counted_and_a_bundle_carries_the_parts(tmp_path):
    install = furnished(tmp_path / "theirs", SOUND_PI)
    without_skills = r"event.systemPrompt.replace(/  <skill>.*<\/skill>\n/s, 'Ask for a skill.')"
    install.loose("lean.ts", prompt_hook(without_skills))
    report, parts, sent = profiled(install)
    assert report["total"]["request_chars"] == pytest.approx(size(sent), rel=0.01)
    assert "skills" not in {kind for kind, _ in parts}
    assert parts["hooks", "lean.ts"]["chars"] == len("Ask for a skill.")

    bundle, support = tmp_path / "bundle.json", Doctor(tmp_path / "support")
    install.json("bundle", "--out", bundle)
    assert "function" not in bundle.read_text()
    carried = support.json("profile", "--from", bundle).report["parts"]
    assert [part["chars"] for part in carried] == [part["chars"] for part in report["parts"]]
    shown = support.run("profile", "--from", bundle).stdout
    assert re.search(rf"context file .*AGENTS.md +{size_of_text(RULES):,} +5,\d+ +#{{12}}\n", shown)


@pytest.mark.full
def test_the_whole_is_within_five_percent_with_real_packages(tmp_path):
    install = furnished(tmp_path, NEWEST_PI)
    install.real_packages()
    # It would take the place of Pi's own MCP client.
    listed = json.loads((install.agent / "settings.json").read_text())["packages"]
    install.settings(packages=[source for source in listed if source != "npm:pi-mcp-adapter"])
    install.pi("--mode", "rpc", timeout=600, cold=True)
    with loopback_model() as model:
        use_model(install, model)
        report = install.json("profile", timeout=600).report
        ask_pi(install)
    assert report["total"]["request_chars"] == pytest.approx(size(model.requests[0]), rel=0.05)
    (server,) = (part["chars"] for part in report["parts"] if part["kind"] == "mcp-server")
    assert server == declared(model.requests[0], "mcp__")
    (left,) = (part["chars"] for part in report["parts"] if part["kind"] == "pi")
    assert 0 < left < 0.1 * report["total"]["request_chars"]
