"""Generated session logs of the shapes that cost `status` most."""

import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, cycle, islice
from pathlib import Path

_CAPTURES = Path(__file__).parents[2] / "tests" / "captures" / "1.10.0"
_START = datetime(2026, 1, 1, tzinfo=UTC)
_FORK_EVERY = 10


def _line(entry: dict) -> str:
    return json.dumps(entry, separators=(",", ":")) + "\n"


def _time(seconds: float) -> str:
    return f"{_START + timedelta(seconds=seconds):%Y-%m-%dT%H:%M:%S}.000Z"


def _recordings() -> dict[Path, list[dict]]:
    """Each log's header and entries, but for those with a lone surrogate, which jq 1.6 refuses."""
    return {
        log: [
            json.loads(line) for line in log.read_bytes().split(b"\n")[:-1] if b"\\ud" not in line
        ]
        for log in sorted(_CAPTURES.glob("*/agent/sessions/*/*.jsonl"))
    }


def _write_branch(path: Path, entries: Iterable[dict], size: int, redo_every: int = 0) -> Path:
    """With `redo_every`, that often an entry takes the place of the two before it."""
    with path.open("w", encoding="ascii") as stream:
        written = stream.write(
            _line({"type": "session", "version": 3, "id": path.stem, "cwd": "/"})
        )
        for number, entry in enumerate(entries):
            if written >= size:
                break
            parent = number - 2 if redo_every and number and number % redo_every == 0 else number
            tree = {"id": f"{number + 1:08x}", "parentId": f"{parent:08x}" if number else None}
            written += stream.write(_line(entry | tree))
    return path


def log_of_recordings(path: Path, size: int) -> Path:
    """Every recording, over and over, as one branch. Most of its lines are short."""
    entries = [entry for _, *entries in _recordings().values() for entry in entries]
    return _write_branch(path, cycle(entries), size)


def log_of_fused_calls(path: Path, size: int) -> Path:
    """Very short lines, in which every call is an edit with a `then_run` of its own."""
    return _write_branch(path, _fused_calls(), size)


def log_of_branching_calls(path: Path, size: int) -> Path:
    """The same, but one command in 20 fails, and one turn in 50 is taken back."""
    return _write_branch(path, _fused_calls(fail_every=20), size, redo_every=100)


def _fused_calls(fail_every: int = 0) -> Iterator[dict]:
    usage = {"input": 900, "output": 20, "cacheRead": 0, "cacheWrite": 0, "totalTokens": 920}
    model = {"api": "openai-completions", "provider": "mock", "model": "main", "usage": usage}
    for number in count():
        file, call_id = f"src/module_{number}.py", f"call_{number:016x}"
        arguments = {
            "path": file,
            "edits": [{"oldText": "def parse(text):", "newText": "def parse(text: str):"}],
            "then_run": {"command": f"pytest tests/test_{number}.py"},
        }
        call = {"type": "toolCall", "id": call_id, "name": "edit", "arguments": arguments}
        texts = (f"Successfully replaced 1 block(s) in {file}.", "[then_run:succeeded]\n3 passed\n")
        fails = bool(fail_every) and number % fail_every == 0
        if fails:
            texts = (f"{texts[0]}\n\n[then_run:failed]\n1 failed\n\nCommand exited with code 1",)
        content = [{"type": "text", "text": text} for text in texts]
        result = {"toolCallId": call_id, "toolName": "edit", "content": content, "isError": fails}
        for message in (
            {"role": "assistant", "content": [call], **model, "stopReason": "toolUse"},
            {"role": "toolResult", **result},
        ):
            stamped = message | {"timestamp": 1_767_225_600_000}
            yield {"type": "message", "timestamp": _time(number), "message": stamped}


def month_of_sessions(folder: Path, sessions: int, recordings_each: int) -> list[Path]:
    """Sessions made of the recordings in turn, with their ledgers, spread over 30 days. Every
    tenth is a fork of the one before. Returns the logs and the ledgers."""
    folder.mkdir(parents=True)
    recordings = cycle(_recordings().items())
    earlier: list[dict] = []
    for number in range(sessions):
        name, start = f"session-{number}", number * 30 * 86_400 / sessions
        header = {
            "type": "session",
            "version": 3,
            "id": name,
            "timestamp": _time(start),
            "cwd": "/",
        }
        entries = []
        for log, (recorded, *body) in islice(recordings, recordings_each):
            entries += body
            for ledger in log.parent.glob(f"sol-pi/{recorded['id']}/*/ledger.jsonl"):
                _append(folder / "sol-pi" / name / ledger.parent.name / ledger.name, ledger)
        entries = [entry | {"timestamp": _time(start + step)} for step, entry in enumerate(entries)]
        if number % _FORK_EVERY == _FORK_EVERY - 1:
            header["parentSession"] = str(folder / f"session-{number - 1}.jsonl")
            entries = earlier + entries
        (folder / f"{name}.jsonl").write_text("".join(map(_line, [header, *entries])), "ascii")
        earlier = entries
    return sorted(folder.rglob("*.jsonl"))


def _append(path: Path, source: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as stream:
        stream.write(source.read_bytes())
