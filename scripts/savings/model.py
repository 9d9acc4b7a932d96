"""A loopback model that plays a task, and bills each request by the prefix that it has cached."""

import hashlib
import json
import random
import re
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import accumulate

from scripts.savings.tasks import Action, Task
from tests.support.loopback_model import call

# Dollars for a million tokens, by whether cache writes are charged.
PRICES = {
    True: {"input": 3, "cacheRead": 0.3, "cacheWrite": 3.75, "output": 15},
    False: {"input": 1.25, "cacheRead": 0.125, "cacheWrite": 0, "output": 10},
}
_LEAST_CACHED = 1024
_CACHE_BLOCK = 128
# Not four characters to a token, so that an estimate cannot lean on that.
_TOKEN = re.compile(r" ?[A-Za-z]{1,6}|\d{1,3}|\s+|[^\sA-Za-z\d]{1,2}")


@lru_cache(maxsize=4096)
def _tokens(text: str) -> int:
    return len(_TOKEN.findall(text)) + 4


def _text(message: dict) -> str:
    content = message.get("content") or ""
    text = content if isinstance(content, str) else "".join(part["text"] for part in content)
    calls = (made["function"] for made in message.get("tool_calls", ()))
    return text + "".join(made["name"] + made["arguments"] for made in calls)


class PrefixCache:
    """With charged writes it keeps the system prompt and each whole request, as Anthropic does.
    Without, it keeps every prefix and counts in blocks, as OpenAI does."""

    def __init__(self, charges_writes: bool) -> None:
        self.charges_writes = charges_writes
        self.known: set[bytes] = set()

    def take(self, parts: list[str]) -> dict[str, int]:
        sizes = list(accumulate(map(_tokens, parts)))
        digest, prefixes = hashlib.md5(), []
        for part in parts:
            digest.update(part.encode())
            prefixes.append(digest.digest())
        hits = (size for size, prefix in zip(sizes, prefixes, strict=True) if prefix in self.known)
        read = max((size for size in hits if size >= _LEAST_CACHED), default=0)
        if self.charges_writes:
            self.known |= {prefixes[1], prefixes[-1]}
            return {"cacheRead": read, "cacheWrite": sizes[-1] - read}
        self.known.update(prefixes)
        read -= read % _CACHE_BLOCK
        return {"cacheRead": read, "input": sizes[-1] - read}


class Player:
    """It uses each tool that it is offered wherever the task gives it the chance."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.left = list(task.actions)
        self.cache = PrefixCache(task.charges_writes)
        self.used: Counter[str] = Counter()
        self.requests = 0
        self._done = 0

    @property
    def cost(self) -> float:
        prices = PRICES[self.task.charges_writes]
        return sum(prices[kind] * tokens for kind, tokens in self.used.items()) / 1e6

    def answer(self, request: dict) -> tuple[dict, Counter[str]]:
        texts = [_text(message) for message in request["messages"]]
        if tools := request.get("tools"):
            as_sent = json.dumps(tools, separators=(",", ":"))
            usage = Counter(self.cache.take([as_sent, *texts]))
            offered = {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
            reply = self._next_reply(offered, texts)
        else:
            usage = Counter(input=sum(map(_tokens, texts)))
            reply = {"content": _receipt(texts[-1]) or _summary(texts[-1])}
        usage["output"] = _tokens(_text(reply))
        self.used += usage
        self.requests += 1
        for made in reply.get("tool_calls", ()):
            made["id"] = f"call{self.requests}"
        return reply, usage

    def _next_reply(self, offered: dict, texts: list[str]) -> dict:
        if "call update_plan with a fresh plan" in texts[-1]:
            return self._plan()
        while self.left:
            if self.left[0].kind == "edit":
                self._drop_what_cannot_follow(offered)
            if reply := self._reply_for(self.left.pop(0), offered, texts):
                return reply
        return {"content": "Nothing is left to do."}

    def _drop_what_cannot_follow(self, offered: dict) -> None:
        """A step whose tool is not offered does not part an edit from the command after it."""
        tools = {"plan": "update_plan", "recall": "obs_recall"}
        while (tool := tools.get(self.left[1].kind)) and tool not in offered:
            del self.left[1]

    def _reply_for(self, action: Action, offered: dict, texts: list[str]) -> dict | None:
        change = {"path": f"out/{action.file}", "content": action.text}
        match action.kind:
            case "read":
                return call("read", path=action.file)
            case "search" | "test":
                return call("bash", command=action.command)
            case "edit" if self.left[0].command and "then_run" in offered["write"]["properties"]:
                return call("write", **change, then_run={"command": self.left.pop(0).command})
            case "edit":
                return call("write", **change)
            case "recall":
                packed = [text for text in texts if text.startswith("[large tool result replaced")]
                return call("obs_recall", id=packed[-1].split()[11]) if packed else None
            case "plan":
                self._done = action.done
                return self._plan() if "update_plan" in offered else None
        if action.cache_expires:
            self.cache.known.clear()
        return {"content": action.text}

    def _plan(self) -> dict:
        statuses = ["completed"] * self._done + ["in_progress"] + ["pending"] * self.task.phases
        steps = [
            {"id": f"s{number}", "goal": f"Finish part {number} of the task", "status": status}
            for number, status in enumerate(statuses[: self.task.phases])
        ]
        return call("update_plan", steps=steps)


def _receipt(prompt: str) -> str | None:
    source = re.search(
        r"(?s)source_sha256=(\w+).*?is_error=(\w+)\n<untrusted_log>\n(.*)\n<", prompt
    )
    if source is None:
        return None
    sha256, is_error, lines = source[1], source[2] == "true", source[3].strip().split("\n")
    quotes = random.Random(len(lines)).sample(lines[:20], 1 + len(lines) % 6)
    kind = "failure" if is_error else "summary"
    return json.dumps(
        {
            "schema": "sol-pi-evidence-receipt/1",
            "source_sha256": sha256,
            "status": "failure" if is_error else "success",
            "uncertain": False,
            "evidence": [{"kind": kind, "quote": quote} for quote in quotes],
        }
    )


def _summary(prompt: str) -> str:
    return f"## Progress\n{prompt[: min(4000, len(prompt) // 8)]}"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply, used = self.server.player.answer(request)
        cached = {"cached_tokens": used["cacheRead"], "cache_write_tokens": used["cacheWrite"]}
        usage = {
            "prompt_tokens": used.total() - used["output"],
            "completion_tokens": used["output"],
            "prompt_tokens_details": cached,
        }
        ending = "tool_calls" if "tool_calls" in reply else "stop"
        chunk = {"choices": [{"index": 0, "delta": reply, "finish_reason": ending}], "usage": usage}
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        self.wfile.write(f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n".encode())

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(player: Player) -> Iterator[dict]:
    """Gives the provider's entry for models.json."""
    prices = PRICES[player.task.charges_writes]
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.player = player
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield {
                "baseUrl": f"http://127.0.0.1:{server.server_port}/v1",
                "api": "openai-completions",
                "apiKey": "a-key-for-this-test",
                "models": [{"id": "scripted", "cost": prices, "contextWindow": 200_000}],
            }
        finally:
            server.shutdown()
