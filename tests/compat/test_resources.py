"""Skills, prompts, context files and MCP servers: the staged Pi has what the real one has."""

import json
import re
import socket

import pytest

from solpi_doctor.install.probe import Confinement
from solpi_doctor.pi.host import read_host
from solpi_doctor.pi.target import Target
from solpi_doctor.stage.mcp import mcp_servers, staged_mcp
from tests.support.install import NEWEST_PI, SOUND_PI, Install, write
from tests.support.loopback_model import ask_pi, loopback_model, use_model

CONFINED = Confinement(writes=True, tcp=True, udp=True, local_sockets=True)
SERVER = """
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const tool = { name: `${process.argv[2]}_${process.env.KIND}`, inputSchema: { type: "object" } };
  const serverInfo = { name: "mine", version: "1" };
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo }
    : { tools: [tool] };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});
"""
# The stage lets nothing out but a report, so the extension throws a digest of what it saw.
SPY = """
pi.on("resources_discover", (event) => ({ skillPaths: [`${event.cwd}/found`] }));
pi.on("agent_start", async (_, ctx) => {
  const commands = pi.getCommands().filter(({ source }) => source !== "extension");
  const all = [ctx.getSystemPrompt(), ...commands.map(({ name }) => name), ...pi.getActiveTools()];
  const placeless = all.join("\\n").replaceAll(/\\/\\S*\\/project\\b|.*powered by.*/g, "");
  const digest = (await import("node:crypto")).createHash("md5").update(placeless).digest();
  throw new Error(`${digest.subarray(0, 4).join(" and ")} in all`);
});
"""


def skill(folder, name):
    write(folder / name / "SKILL.md", f"---\nname: {name}\ndescription: Of {folder.name}.\n---\n")


def furnish(install):
    agent, project, above = install.agent, install.project, install.project.parent
    for folder, name in ((agent, "AGENTS.md"), (above, "CLAUDE.md"), (project, "AGENTS.md")):
        write(folder / name, f"The rules of {folder.name}.")
    write(agent / "APPEND_SYSTEM.md", "The user's addition.")
    write(project / ".pi/APPEND_SYSTEM.md", "The project's addition.")
    write(agent / "prompts/review.md", "Review it.")
    write(project / ".pi/prompts/ship.md", "Ship it.")
    kit = install.home / "src/kit"
    folders = {
        "users": agent / "skills",
        "turned-off": agent / "skills",
        "homes": install.home / ".agents/skills",
        "named": install.home / "more",
        "projects": project / ".pi/skills",
        "ancestors": above / ".agents/skills",
        "discovered": project / "found",
        "packaged": kit / "skills",
    }
    for name, folder in folders.items():
        skill(folder, name)
    install.settings(skills=["~/more", "-skills/turned-off"], packages=[str(kit)])
    install.loose("spy.ts", SPY)


def digests(install, model, *flags):
    """What the spy saw in real Pi, and on the stage."""
    use_model(install, model)
    staged = install.untouched("doctor", "--", *flags)
    real = ask_pi(install, *flags)
    assert real.answered
    return [
        re.search(r"(\d+ and ){3}\d+ in all", text)[0] for text in (real.stderr, staged.stdout)
    ], staged


@pytest.fixture
def apart(tmp_path):
    """An install whose temp folder does not lie below the project's ancestors' files."""

    def make(version):
        install = Install(tmp_path / "install", version)
        install.temp = tmp_path / "temp"
        install.temp.mkdir()
        install.env["TMPDIR"] = str(install.temp)
        furnish(install)
        return install

    return make


def test_an_untrusted_project_gives_only_its_context_files(apart):
    with loopback_model() as model:
        (real, staged), _ = digests(apart(SOUND_PI), model)
    sent = json.dumps(model.requests[0])
    assert "The rules of project" in sent and "<name>projects<" not in sent
    assert staged == real


def test_a_trusted_project_with_a_local_and_a_remote_server(apart):
    install = apart(NEWEST_PI)
    install.trust_project()
    write(install.project / "server.cjs", SERVER)
    local = {"command": "node", "args": ["server.cjs", "find"], "env": {"KIND": "rows"}}
    with socket.create_server(("127.0.0.1", 0)) as closed:
        remote = {"url": f"http://127.0.0.1:{closed.getsockname()[1]}/mcp"}
    servers = {"near": local | {"exposure": "direct"}, "far": remote | {"exposure": "hidden"}}
    write(install.agent / "mcp.json", {"mcpServers": servers})
    with loopback_model() as model:
        (real, staged), result = digests(install, model)
    sent = json.dumps(model.requests[0])
    assert len(re.findall("<name>", sent)) == 7 and "mcp__near__find_rows" in sent
    assert staged == real
    (said,) = (one for one in result.report["findings"] if one["subject"] == "mcp")
    assert (said["severity"], "far (it is remote)" in said["message"]) == ("info", True)


@pytest.fixture
def host_with(tmp_path):
    def host(**servers):
        write(tmp_path / "agent/mcp.json", {"mcpServers": servers})
        return read_host(Target(project=str(tmp_path), agent_dir=str(tmp_path / "agent")), None)

    return host


def test_a_server_gets_no_credential_and_no_key_command(host_with):
    arguments = ["serve", "--api-key", "hidden-1", "--token=hidden-2", "db://me:hidden-3@db.test/a"]
    variables = {"TEAM_TOKEN": "hidden-4", "REGION": "!print hidden-5", "MODE": "fast"}
    remote = {"url": "https://mcp.test/hidden-6", "headers": {"X-Team": "hidden-7"}}
    host = host_with(near={"command": "node", "args": arguments, "env": variables}, far=remote)
    staged = staged_mcp(host, "user", CONFINED)["mcpServers"]
    assert not re.search("hidden|mcp.test", json.dumps(staged))
    assert (staged["near"]["args"][0], staged["near"]["env"]["MODE"]) == ("serve", "fast")


@pytest.mark.parametrize(
    ("enforced", "starts"),
    [(CONFINED, True), (CONFINED.but(local_sockets=False), False), (Confinement(), False)],
)
def test_a_server_starts_only_where_the_kernel_confines_it(host_with, enforced, starts):
    command = "node"
    host = host_with(mine={"command": command}, off={"command": command, "enabled": False})
    (server,) = mcp_servers(host, enforced)
    staged = staged_mcp(host, "user", enforced)["mcpServers"]
    assert (server.not_started is None) is starts
    assert [entry["command"] == command for entry in staged.values()] == [starts] * 2
