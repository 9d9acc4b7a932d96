"""A real Pi with the doctor's package, talking to a scripted model on the loopback."""

import fcntl
import json
import os
import pty
import queue
import re
import select
import shlex
import struct
import subprocess
import termios
import threading
import time
from collections import deque
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.cli import COMMAND
from tests.support.install import SOLPIS_FOLDER, write
from tests.support.paths import REPOSITORY

PACKAGE = REPOSITORY / "solpi_doctor" / "pi_package"
WAIT_SECONDS = 60
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_].*?(?:\x07|\x1b\\))")


def calls(name, *, text="", tokens=10, **arguments):
    return {"tool": name, "arguments": arguments, "text": text, "tokens": tokens}


class Model(ThreadingHTTPServer):
    """Gives `replies` in turn, and then "Done.". `summarise` answers a request without tools."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Completions)
        self.replies = deque()
        self.requests = []
        self.summarise = lambda: "A summary."

    def reply_to(self, body):
        self.requests.append(body)
        if not json.loads(body).get("tools"):
            summary = self.summarise()
            return summary and ({"content": summary}, 10)
        if not self.replies:
            return {"content": "Done."}, 10
        reply = self.replies.popleft()
        function = {"name": reply["tool"], "arguments": json.dumps(reply["arguments"])}
        call = {"index": 0, "id": f"call_{len(self.requests)}", "function": function}
        return {"content": reply["text"], "tool_calls": [call]}, reply["tokens"]


class _Completions(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = self.server.reply_to(self.rfile.read(int(self.headers["Content-Length"])))
        if not reply:
            self.send_error(400)
            return
        delta, tokens = reply
        choice = {
            "delta": delta,
            "finish_reason": "tool_calls" if "tool_calls" in delta else "stop",
        }
        chunk = {"choices": [choice], "usage": {"prompt_tokens": tokens, "completion_tokens": 1}}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def loopback_model(install):
    with Model() as model:
        provider = {
            "baseUrl": f"http://127.0.0.1:{model.server_port}/v1",
            "api": "openai-completions",
            "apiKey": "none",
            "models": [{"id": "main", "contextWindow": 200_000}],
        }
        write(install.agent / "models.json", {"providers": {"loopback": provider}})
        install.settings(defaultProvider="loopback", defaultModel="main", quietStartup=True)
        install.env["PI_OFFLINE"] = "1"
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        yield model
        model.shutdown()


def put_doctor_on_path(install, script=None):
    """The checkout's command, or this shell script. Returns the file that lists each run."""
    runs = write(install.root / "runs", "")
    script = script or f'exec {shlex.join(COMMAND)} "$@"'
    program = install.root / "bin" / "solpi-doctor"
    write(program, f'#!/bin/sh\necho "$*" >> {shlex.quote(str(runs))}\n{script}\n').chmod(0o755)
    install.env["PATH"] = f"{program.parent}{os.pathsep}{install.env['PATH']}"
    return runs


class RpcPi:
    def __init__(self, process):
        self.process = process
        self.events = []
        self._unread = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            self._unread.put(json.loads(line))
        self._unread.put(None)

    def until(self, is_wanted, since=0):
        """The first such event from number `since` on."""
        while True:
            if found := next(filter(is_wanted, self.events[since:]), None):
                return found
            since = len(self.events)
            self.events.append(self._unread.get(timeout=WAIT_SECONDS))
            assert self.events[-1], "Pi exited"

    def ask(self, kind, **fields):
        number = len(self.events)
        self.process.stdin.write(json.dumps({"type": kind, **fields}).encode() + b"\n")
        self.process.stdin.flush()
        response = self.until(lambda event: event.get("command") == kind, number)
        assert response["success"], response
        return response.get("data")

    def prompt(self, message="Go on."):
        number = len(self.events)
        self.ask("prompt", message=message)
        self.until(lambda event: event["type"] == "agent_settled", number)

    def command(self, typed):
        """What it showed, on one line."""
        number = len(self.events)
        self.ask("prompt", message=typed)
        return " ".join(" ".join(self.notices(since=number)).split())

    def notices(self, level=None, since=0):
        shown = (event for event in self.events[since:] if event.get("method") == "notify")
        return [event["message"] for event in shown if level in (None, event.get("notifyType"))]

    def notice(self, text):
        return self.until(
            lambda event: event.get("method") == "notify" and text in event["message"]
        )

    def status_line(self, text, since=0):
        return self.until(lambda event: text in event.get("statusText", ""), since)["statusText"]

    def commands(self):
        return [command["name"] for command in self.ask("get_commands")["commands"]]


@contextmanager
def rpc_pi(install, *flags):
    """Pi must end by itself once its input does."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = ["pi", "--offline", "--mode", "rpc", *map(str, flags)]
    with subprocess.Popen(command, cwd=install.project, env=install.warm_env(), **pipes) as process:
        try:
            pi = RpcPi(process)
            yield pi
            process.stdin.close()
            assert process.wait(WAIT_SECONDS) == 0
            errors = (event for event in pi.events if event["type"] == "extension_error")
            assert not [error for error in errors if SOLPIS_FOLDER not in error["extensionPath"]]
        finally:
            process.kill()


class TerminalPi:
    def __init__(self, terminal):
        self._terminal = terminal
        self._output = b""

    def type(self, line):
        self._output = b""
        # As a paste, which opens no list of completions.
        os.write(self._terminal, f"\x1b[200~{line}\x1b[201~\r".encode())

    def shows(self, text):
        """Waits for `text` among what was drawn since the last line was typed."""
        deadline = time.monotonic() + WAIT_SECONDS
        while text not in (drawn := self._drawn()):
            seconds = max(0, deadline - time.monotonic())
            assert select.select([self._terminal], [], [], seconds)[0], drawn
            self._output += os.read(self._terminal, 65536)

    def _drawn(self):
        return " ".join(_ESCAPE.sub(" ", self._output.decode(errors="replace")).split())


@contextmanager
def terminal_pi(install):
    ours, pis = pty.openpty()
    fcntl.ioctl(pis, termios.TIOCSWINSZ, struct.pack("HHHH", 50, 80, 0, 0))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), pis)
    options = {"cwd": install.project, "env": install.warm_env() | {"TERM": "xterm-256color"}}
    with subprocess.Popen(["pi", "--offline"], start_new_session=True, **streams, **options) as pi:
        os.close(pis)
        try:
            yield TerminalPi(ours)
        finally:
            pi.kill()
            os.close(ours)
