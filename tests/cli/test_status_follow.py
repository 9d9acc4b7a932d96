"""`status --follow`, as a child process beside a log that grows."""

import json
import os
import queue
import signal
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, suppress

import psutil
import pytest

from tests.support.cli import COMMAND, report_validator
from tests.support.install import SOUND_PI, Install, extension, write
from tests.support.session_logs import WROTE, Log

LOST = "THEN_RUN_ARGUMENT_LOST:then_run/lost"
WAIT_SECONDS = 60
SCRIPTED_MODEL = """
const { createAssistantMessageEventStream } = await import("@earendil-works/pi-ai");
const cost = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, total: 0 };
const usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost };
pi.registerProvider("mock", {
  baseUrl: "http://127.0.0.1:9", apiKey: "none", api: "mock",
  models: [{ id: "main", name: "main", input: ["text"], cost, contextWindow: 1e6, maxTokens: 99 }],
  streamSimple(model, { messages }) {
    const stream = createAssistantMessageEventStream();
    const isAsked = messages.at(-1).role === "user";
    const args = { path: "a.txt", content: "a", then_run: { command: "echo x >> ran" } };
    const call = { type: "toolCall", id: `c${messages.length}`, name: "write", arguments: args };
    const stopReason = isAsked ? "toolUse" : "stop";
    const content = [isAsked ? call : { type: "text", text: "Done." }];
    const named = { role: "assistant", api: "mock", provider: "mock", model: "main" };
    const message = { ...named, content, usage, stopReason, timestamp: Date.now() };
    stream.push({ type: "done", reason: stopReason, message });
    stream.end();
    return stream;
  },
});
let calls = 0;
pi.on("tool_call", (event) => { if (++calls > 10) delete event.input.then_run; });
"""


class Follower:
    def __init__(self, doctor, *options):
        command = [*COMMAND, "status", "--follow", *map(str, options)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        self.process = subprocess.Popen(command, cwd=doctor.project, env=doctor.env, **pipes)
        self._lines = queue.Queue()
        self.reports = []
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with suppress(ValueError):
            for line in self.process.stdout:
                self._lines.put(line)

    def line(self):
        return self._lines.get(timeout=WAIT_SECONDS)

    def report(self, is_awaited=bool):
        while True:
            self.reports.append(report := json.loads(self.line()))
            report_validator("status", False).validate(report)
            if is_awaited(report):
                return report

    def text_until(self, words):
        text = ""
        while words not in text:
            text += self.line()
        return text


@pytest.fixture
def follow():
    with ExitStack() as stack:

        def start(doctor, *options):
            follower = Follower(doctor, *options)
            stack.enter_context(follower.process)
            stack.callback(follower.process.kill)
            return follower

        yield start


def fused_calls(report):
    return report["mechanisms"]["actionFusion"]["counts"].get("calls")


def test_each_line_is_a_whole_report_and_ctrl_c_ends_it(doctor, follow):
    log = Log.of_project(doctor)
    follower = follow(doctor, "--static", "--json", "--session", log.path)
    assert follower.report()["ok"]
    log.fused("one", WROTE)
    report = follower.report(fused_calls)
    plain = doctor.json("status", "--static", "--session", log.path)
    errors = plain.findings("THEN_RUN_ARGUMENT_LOST")
    assert report == plain.report | {"findings": errors, "news": [LOST]}
    follower.process.send_signal(signal.SIGINT)
    assert follower.process.wait(WAIT_SECONDS) == 130
    assert follower.process.stderr.read() == ""


def test_text_gives_the_report_once_and_then_only_news(doctor, follow):
    log = Log.of_project(doctor)
    log.failing("old")
    follower = follow(doctor)
    assert "Action Fusion" in follower.text_until("explain VALIDATION_FAILED")
    log.fused("one", WROTE)
    assert "VALIDATION_FAILED" not in follower.text_until("explain THEN_RUN_ARGUMENT_LOST")
    Log.of_project(doctor, "newer")
    assert "THEN_RUN" not in follower.text_until("now following session newer")


@pytest.mark.parametrize("channel", ["pipe", "socket, as Node gives"])
def test_it_ends_when_nobody_reads_though_nothing_happens(doctor, channel):
    ours, theirs = os.pipe() if channel == "pipe" else (end.detach() for end in socket.socketpair())
    command = [*COMMAND, "status", "--follow", "--json"]
    options = {"cwd": doctor.project, "env": doctor.env, "stderr": subprocess.PIPE}
    process = subprocess.Popen(command, stdout=theirs, **options)
    try:
        os.close(theirs)
        assert os.read(ours, 1) == b"{"
        os.close(ours)
        assert process.communicate(timeout=WAIT_SECONDS) == (None, b"")
        assert process.returncode == 0
    finally:
        process.kill()


def test_it_ends_when_its_parent_is_killed(doctor):
    starter = "import subprocess, sys; subprocess.run(sys.argv[1:])"
    command = [sys.executable, "-c", starter, *COMMAND, "status", "--follow", "--json"]
    parent = subprocess.Popen(command, cwd=doctor.project, env=doctor.env, stdout=subprocess.PIPE)
    parent.stdout.readline()
    (child,) = psutil.Process(parent.pid).children()
    try:
        parent.kill()
        # The output ends only when the child has closed it too.
        assert parent.communicate(timeout=WAIT_SECONDS)[0] == b""
    finally:
        with suppress(psutil.NoSuchProcess):
            child.kill()


@pytest.mark.parametrize("options", [["--since", "1d"], ["--from", "x"], ["--format", "junit"]])
def test_what_cannot_be_followed_is_wrong_usage(doctor, options):
    assert doctor.run("status", "--follow", *options).status == 2


def test_wrong_usage_is_one_line_of_json_too(doctor):
    (line,) = doctor.run("status", "--follow", "--json", "--session", "").stdout.splitlines()
    assert json.loads(line)["error"]["kind"] == "usage"


def test_on_real_pi_a_loss_after_the_tenth_turn_is_announced_before_the_next(tmp_path, follow):
    install = Install(tmp_path, SOUND_PI)
    model = write(tmp_path / "model.ts", extension(SCRIPTED_MODEL))
    follower = follow(install, "--json")
    assert follower.report()["session"] is None
    command = ["pi", "--offline", "--mode", "rpc", "-e", model, "--model", "mock/main"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=install.project, env=install.warm_env(), **pipes) as pi:
        try:
            for turn in range(1, 13):
                print(json.dumps({"type": "prompt", "message": "Go."}), file=pi.stdin, flush=True)
                assert any('"agent_settled"' in line for line in pi.stdout)
                report = follower.report(lambda report, turn=turn: fused_calls(report) == turn)
                assert report["news"] == ([LOST] if turn == 11 else [])
        finally:
            pi.kill()
    assert (install.project / "ran").read_text() == "x\n" * 10
    assert [news for report in follower.reports for news in report["news"]] == [LOST]
