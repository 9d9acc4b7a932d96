"""Session logs whose requests are billed by prefix, at four characters to a token."""

from tests.support.session_logs import Log

READ, WRITE, INPUT, OUTPUT = 0.3e-6, 3.75e-6, 3e-6, 15e-6
HEAD, REPLY = 4000, 20


class PricedLog(Log):
    """Set `size` and `cached`, in tokens, to stand for what a mechanism or the provider did."""

    size, cached = HEAD, 0

    def reply(self, *calls, **fields):
        written = self.size - self.cached
        cost = {"cacheRead": self.cached * READ, "cacheWrite": written * WRITE}
        cost |= {"output": REPLY * OUTPUT}
        usage = {"cacheRead": self.cached, "cacheWrite": written, "output": REPLY}
        usage["cost"] = cost | {"total": sum(cost.values())}
        self.cached, self.size = self.size, self.size + REPLY
        return super().reply(*calls, **{"usage": usage} | fields)

    def result(self, call_id, tool, *blocks, **fields):
        self.size += len("\n".join(blocks)) // 4
        return super().result(call_id, tool, *blocks, **fields)

    def read(self, tokens):
        return self.call(f"c{self.count}", "read", {"path": "a"}, "x" * 4 * tokens)

    def chat(self, requests):
        for _ in range(requests):
            self.read(200)

    def reduced(self, tokens, model="small"):
        """A test run whose log of this many tokens became a receipt of 500."""
        call_id, usage = f"c{self.count}", {"input": tokens + 410, "output": 200}
        self.reply((call_id, "bash", {"command": "pytest"}))
        self.journal("candidate", toolCallId=call_id, sourceBytes=4 * tokens, sourceLines=100)
        self.journal("provider_response", provider="mock", model=model, usage=usage)
        self.journal("applied", toolCallId=call_id, usage=usage)
        self.result(call_id, "bash", "r" * 2000)
