"""A model on this machine, so that a real Pi can be run as its user would run it."""

import json
import re
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

from tests.support.install import write


def call(name, text="", **arguments):
    """A reply that calls one tool."""
    function = {"name": name, "arguments": json.dumps(arguments)}
    return {"content": text, "tool_calls": [{"index": 0, "type": "function", "function": function}]}


def _receipt(request):
    """What the reducer asks for. It will do for a summary too."""
    source = re.search(r"source_sha256=(\w+)", request)
    receipt = {"schema": "sol-pi-evidence-receipt/1", "status": "success", "uncertain": False}
    return {
        "content": json.dumps(receipt | {"source_sha256": source and source[1], "evidence": []})
    }


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        model.requests.append(request)
        if refusal := model.judge(request, self.headers):
            status, message = refusal
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"error": {"message": message}}).encode())
            return
        if request.get("tools"):
            reply = model.replies.pop(0) if model.replies else {}
        else:
            reply = _receipt(json.dumps(request))
        for tool_call in reply.get("tool_calls", ()):
            tool_call["id"] = f"call{len(model.requests)}"
        ending = "tool_calls" if "tool_calls" in reply else "stop"
        choice = {"index": 0, "delta": reply or {"content": "DONE"}, "finish_reason": ending}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        chunk = {"choices": [choice], **model.usage(request)}
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_):
        pass


@contextmanager
def loopback_model(*replies):
    """Gives `replies` in order, and then says DONE. `provider` is its entry for models.json.

    `judge` may give the status and the message with which to refuse a request.
    """
    with HTTPServer(("127.0.0.1", 0), _Handler) as model:
        model.replies, model.requests = list(replies), []
        model.judge, model.usage = lambda request, headers: None, lambda request: {}
        model.provider = {
            "baseUrl": f"http://127.0.0.1:{model.server_port}/v1",
            "api": "openai-completions",
            "apiKey": "a-key-for-this-test",
            "models": [{"id": "small"}],
        }
        threading.Thread(target=model.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()


def use_model(install, model, **provider):
    """Makes it the install's default, `local/small`."""
    write(install.agent / "models.json", {"providers": {"local": model.provider | provider}})
    install.settings(defaultProvider="local", defaultModel="small")


def ask_pi(install, *flags, **options):
    """One prompt in print mode. `answered` says whether the model had the last word."""
    command = [*options.pop("within", ()), "pi", "--offline", *map(str, flags), "-p", "Go."]
    options |= {"cwd": install.project, "env": install.warm_env(), "input": "", "timeout": 60}
    ended = subprocess.run(command, capture_output=True, text=True, **options)
    ended.answered = ended.returncode == 0 and ended.stdout.strip() == "DONE"
    return ended
