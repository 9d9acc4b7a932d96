"""The request that the doctor sees is the one that a server gets from real Pi."""

import base64
import json
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from solpi_doctor.examine.install_files import read_install
from solpi_doctor.examine.reading import read
from solpi_doctor.pi.target import Target
from solpi_doctor.stage.day import DayPlan
from solpi_doctor.stage.live import Plan, route_of, staged_run
from tests.compat.faults_day import skill
from tests.support.install import NEWEST_PI, SOUND_PI, Install, write
from tests.support.selection import full

USUAL_APIS = ("anthropic-messages", "openai-codex-responses", "google-generative-ai")
APIS = (
    *USUAL_APIS,
    *("openai-completions", "openai-responses", "azure-openai-responses", "mistral-conversations"),
)
CLAIMS = {"https://api.openai.com/auth": {"chatgpt_account_id": "a-test"}}
TOKEN = f"e30.{base64.b64encode(json.dumps(CLAIMS).encode()).decode()}.signature"
UNZSTD = "process.stdout.write(zlib.zstdDecompressSync(fs.readFileSync(0)))"
ID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"


class _Refusing(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.bodies.append((self.headers["Content-Encoding"], body))
        self.send_error(400)

    def log_message(self, *_):
        pass


@contextmanager
def recording_server():
    with HTTPServer(("127.0.0.1", 0), _Refusing) as server:
        server.bodies = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def seen_by_the_doctor(install):
    with install.in_process():
        files = read_install(read(Target(project=str(install.project))))
        facts = files.facts
        plan = Plan(
            files.setup.target, facts.inventory, route_of(None), lambda *_: DayPlan("glance")
        )
        with staged_run(files.host, facts.toolchain, plan) as run:
            assert run.probe.outcome == "answered"
            assert run.record.requests[0].extent == "body"
            return run.stage.unstaged(json.dumps(run.record.requests[0].body, ensure_ascii=False))


@pytest.mark.parametrize(
    ("api", "version"),
    [
        *((api, SOUND_PI) if api in USUAL_APIS else full(api, SOUND_PI) for api in APIS),
        *(full(api, NEWEST_PI) for api in APIS),
    ],
)
def test_the_doctor_sees_what_a_server_gets(tmp_path, api, version):
    install = Install(tmp_path, version)
    skill(install.agent / "skills", "draw")
    write(install.project / "AGENTS.md", "Run the tests before each commit.")
    install.loose(
        "tag.ts", 'pi.on("before_provider_request", ({ payload }) => { payload.x = 1; });'
    )
    install.settings(defaultProvider="local", defaultModel="small", transport="sse")
    with recording_server() as server:
        provider = {"baseUrl": f"http://127.0.0.1:{server.server_port}/v1", "api": api}
        provider |= {"apiKey": TOKEN, "models": [{"id": "small", "reasoning": True}]}
        write(install.agent / "models.json", {"providers": {"local": provider}})
        seen = seen_by_the_doctor(install)
        assert server.bodies == []
        install.pi("-p", "Run the scripted task.")
    encoding, body = server.bodies[0]
    if encoding == "zstd":
        command = ["node", "-e", UNZSTD]
        body = subprocess.run(command, input=body, env=install.env, capture_output=True).stdout
    assert "Run the tests before each commit." in seen
    assert json.loads(re.sub(ID, "id", seen)) == json.loads(re.sub(ID, "id", body.decode()))
