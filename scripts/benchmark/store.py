"""A generated sessions folder in SoL-Pi's formats: logs, ledgers, observations, reducer archives.

    python -m scripts.benchmark.store DIR [--objects N] [--per-session N]

It shares no code with the doctor, so that the doctor can be checked against it.
"""

import argparse
import hashlib
import json
import random
from pathlib import Path

FULL_OBJECTS = 20_000
PER_SESSION = 50
MEAN_BYTES = 31_500
# An observation has a ledger row in every request until compaction drops it from the context.
REQUESTS_IN_CONTEXT = 10
REDUCED_EVERY = 10
NON_ASCII_EVERY = 5
SHORT_CALL_BYTES = 920

_WORDS = """import return self value error result config path test assert module def class if else
for in with await const function warning line file build target PASSED "name" src/main.py:42 {} =>
request response buffer index 0x7ffe 1024 None true false C:\\temp"""


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _line(entry: dict) -> str:
    return json.dumps(entry, ensure_ascii=False, separators=(",", ":")) + "\n"


class _Outputs:
    """Tool output, cut from two long texts. One has a non-ASCII word in every hundred."""

    def __init__(self, mean_bytes: int) -> None:
        self.random = random.Random(1)
        self.sizes = (10_400, max(10_400, 2 * mean_bytes - 10_400))
        words = _WORDS.split()
        self.texts = [self._text(words), self._text([*words * 8, "café", "测试", "✓"])]
        self.made = 0

    def _text(self, words: list[str]) -> str:
        rows = range(20_000 + self.sizes[1] // 30)
        return "\n".join(" ".join(self.random.choices(words, k=10)) for _ in rows)

    def next(self) -> str:
        self.made += 1
        text = self.texts[self.made % NON_ASCII_EVERY == 1]
        size = self.random.randint(*self.sizes)
        start = self.random.randrange(len(text) - size)
        return f"output number {self.made}\n{text[start : start + size]}\n"


class _Session:
    def __init__(self, folder: Path, number: int, cwd: str) -> None:
        self.id = f"{_sha256(str(number))[:8]}-0000-7000-8000-{number:012x}"
        self.time = f"2026-01-01T{number // 3600 % 24:02}:{number // 60 % 60:02}:{number % 60:02}Z"
        self.root = folder / "sol-pi" / self.id
        self.path = folder / f"{self.time.replace(':', '-')}_{self.id}.jsonl"
        self.log = self.path.open("w", encoding="utf-8", newline="")
        self.entries = 0
        self.ledger: list[str] = []
        header = {"type": "session", "version": 3, "id": self.id, "timestamp": self.time}
        self.log.write(_line(header | {"cwd": cwd}))
        self._message(role="user", content=[{"type": "text", "text": "Fix the build."}])

    def _entry(self, kind: str, **fields: object) -> None:
        parent = f"{self.entries:08x}" if self.entries else None
        self.entries += 1
        tree = {"id": f"{self.entries:08x}", "parentId": parent, "timestamp": self.time}
        self.log.write(_line({"type": kind, **tree, **fields}))

    def _message(self, **message: object) -> None:
        self._entry("message", message=message | {"timestamp": 1_767_225_600_000})

    def _assistant(self, block: dict, stop: str) -> None:
        usage = {"input": 900, "output": 20, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 920}
        model = {"api": "openai-completions", "provider": "mock", "model": "main"}
        self._message(role="assistant", content=[block], **model, usage=usage, stopReason=stop)

    def _call(self, command: str) -> str:
        call_id = f"call_{self.id[:8]}_{self.entries}"
        call = {"type": "toolCall", "id": call_id, "name": "bash"}
        self._assistant(call | {"arguments": {"command": command}}, "toolUse")
        return call_id

    def _result(self, call_id: str, text: str, **more: object) -> None:
        result = {"toolCallId": call_id, "toolName": "bash"}
        content = [{"type": "text", "text": text}]
        self._message(role="toolResult", **result, content=content, **more, isError=False)

    def _store(self, relative: str, text: str) -> Path:
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def run(self, command: str, text: str) -> str:
        call_id = self._call(command)
        self._result(call_id, text)
        return call_id

    def observe(self, text: str) -> None:
        call_id = self.run("cat build.log", text)
        sha256, tokens = _sha256(text), -(-len(text) // 4)
        object_id = "obs_" + _sha256(f"bash\0{call_id}\0{sha256}")[:24]
        size = self._store(f"observation-pack/objects/{object_id}.txt", text).stat().st_size
        original = {"originalBytes": size, "originalLines": text.count("\n")}
        packed = {"placeholderBytes": 1400, "placeholderTokens": 350, "removedTokens": tokens - 350}
        for send in range(1, REQUESTS_IN_CONTEXT + 1):
            row = {"timestamp": self.time, "event": "full" if send < 3 else "placeholder"}
            row |= {"id": object_id, "request": self.entries // 2 + send}
            row |= {"tool": "bash"} if send < 3 else {"sendNumber": send, "tool": "bash"}
            own = {"contentHash": sha256} if send < 3 else packed
            self.ledger.append(_line(row | original | {"originalTokens": tokens} | own))

    def reduce(self, text: str) -> None:
        call_id, sha256, command = self._call("make"), _sha256(text), _sha256("make")
        path = self._store(f"evidence-preserving-reducer/objects/{sha256[:2]}/{sha256}.txt", text)
        size, lines = path.stat().st_size, text.split("\n")
        receipt = [
            "sol_pi_evidence_receipt_v1\nstatus=success\nuncertain=false",
            f"command_sha256={command}\nsource_sha256={sha256}\nsource_bytes={size}",
            f"source_lines={len(lines)}\nsource_artifact={path}",
            "reducer_provider=mock\nreducer_model=reducer\nreducer_total_tokens=9000",
            "verified_evidence:",
        ]
        for quote in (lines[0], lines[-3]):
            line = text.count("\n", 0, text.index(quote)) + 1
            quoted = f"quote_sha256={_sha256(quote)} quote={json.dumps(quote, ensure_ascii=False)}"
            receipt.append(f"- kind=summary line={line} {quoted}")
        whole = "\n".join([*receipt, "authority=the agent", "readback=read the source"])
        source = {"sourceSha256": sha256, "sourceBytes": size}
        applied = {"receiptSha256": _sha256(whole), "receiptBytes": len(whole.encode())}
        applied |= {"evidenceCount": 2, "uncertain": False}
        candidate = {"isError": False, "sourceLines": len(lines), "sourcePath": str(path)}
        for kind, own in (("candidate", candidate), ("applied", applied)):
            data = {"schema": "sol-pi-evidence-preserving-reducer/1", "kind": kind}
            data |= {"toolCallId": call_id, "commandSha256": command, **source, **own}
            self._entry("custom", customType="sol-pi-evidence-preserving-reducer-v1", data=data)
        self._result(call_id, whole, details={"evidencePreservingReducer": source | applied})

    def finish(self) -> Path:
        self._assistant({"type": "text", "text": "Done."}, "stop")
        self.log.close()
        self._store("observation-pack/ledger.jsonl", "".join(self.ledger))
        return self.path


def build_store(
    folder: Path,
    objects: int = FULL_OBJECTS,
    *,
    per_session: int = PER_SESSION,
    mean_bytes: int = MEAN_BYTES,
    cwd: str | None = None,
) -> list[Path]:
    """Fill `folder`, for use as `--session-dir`, and return the logs.

    Each object adds about 65 KB, half of it to a log. The sessions' project is `cwd`, or `folder`.
    """
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    outputs, logs = _Outputs(mean_bytes), []
    for number, first in enumerate(range(0, objects, per_session)):
        session = _Session(folder, number, cwd or str(folder))
        for index in range(first, min(first + per_session, objects)):
            is_reduced = index % REDUCED_EVERY == REDUCED_EVERY - 1
            (session.reduce if is_reduced else session.observe)(outputs.next())
        logs.append(session.finish())
    return logs


def build_log_of_short_lines(folder: Path, size: int) -> Path:
    """One session of about `size` bytes, in short lines: commands that all differ, and outputs."""
    folder.mkdir(parents=True, exist_ok=True)
    session = _Session(folder.absolute(), 0, str(folder.absolute()))
    for number in range(size // SHORT_CALL_BYTES):
        found = f"src/module_{number}.py:42: def parse(text):\n"
        session.run(f"grep -rn 'def parse' src/module_{number}.py", found * 5)
    return session.finish()


def main() -> None:
    parser = argparse.ArgumentParser(description="Generate a sessions folder with archives.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--objects", type=int, default=FULL_OBJECTS)
    parser.add_argument("--per-session", type=int, default=PER_SESSION)
    arguments = parser.parse_args()
    build_store(arguments.folder, arguments.objects, per_session=arguments.per_session)


if __name__ == "__main__":
    main()
