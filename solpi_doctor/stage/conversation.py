"""One run of the staged Pi: giving the probe its orders, and answering the model's requests."""

import itertools
import json
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict
from typing import IO, Any

from solpi_doctor.install.scenes import SceneName
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.journal import Entry
from solpi_doctor.stage.launch import launch
from solpi_doctor.stage.output import Output
from solpi_doctor.stage.record import RunRecord
from solpi_doctor.stage.script import Request, Script
from solpi_doctor.stage.watchdog import TimeLimitError, Watchdog
from solpi_doctor.system import progress
from solpi_doctor.system.json.file import read_json_file
from solpi_doctor.system.limits import MIB

_POLL_SECONDS = 0.001
_POLL_SECONDS_AT_START = 0.005
# An extension can answer each turn with another, or ask a model again and again, for ever.
_MOST_UNSCRIPTED_REQUESTS = 8
_MOST_SIDE_REQUESTS = 100
_LARGEST_ANSWER = 16 * MIB


class CutShortError(Exception):
    """No more scenes can be played. The record's `ending` says why."""


class _PiEndedError(Exception):
    pass


class Conversation:
    """`script` answers the model's requests, and may be changed between orders."""

    def __init__(
        self,
        stage: Stage,
        record: RunRecord,
        process: "subprocess.Popen[bytes]",
        orders: IO[bytes],
        timeout: float | None,
    ) -> None:
        self.stage, self.record, self.script = stage, record, Script()
        self._process, self._orders = process, orders
        self._output = Output(process, record.loader.take)
        self._watchdog = Watchdog(record, timeout)
        self._numbers = itertools.count()
        self._entries_read = self._unscripted_requests = 0

    def await_start(self) -> None:
        assert self._process.stdin
        if not self.record.has_terminal:
            # An answer to this, with no word from the probe, shows a wrapper that dropped it.
            with suppress(OSError):
                self._process.stdin.write(b'{"type": "get_state"}\n')
                self._process.stdin.flush()
        started = self._wait_for(lambda entry: entry["type"] == "started")
        self.record.times["ready"] = time.monotonic()
        if not started["canBeDriven"]:
            self.record.ending = "probe-absent"
            raise CutShortError

    def order(self, scene: SceneName, order: str, **given: Any) -> Entry:
        """What the probe says once it has done so. probe/orders.cjs has the orders."""
        number = self._give(scene, order, given)
        return self._wait_for(lambda entry: entry["type"] == "done" and entry["id"] == number)

    def catch_up(self) -> None:
        record = self.record
        record.journal.catch_up()
        answer = read_json_file(self.stage.root / "answer.json", limit=_LARGEST_ANSWER)
        record.answer, record.stderr = answer.value or {}, self._output.stderr()

    def shut_down(self) -> None:
        """As a user does, so that shutdown handlers run and let go of their locks."""
        assert self._process.stdin
        if self.record.ending == "probe-absent":
            return
        if self.record.has_terminal:
            self._give("exit", "exit", {})
        else:
            self.order("exit", "exit")
            self._process.stdin.close()
        self._wait_for(lambda entry: entry["type"] == "exit")
        if self.record.journal.of_type("crash"):
            self.record.ending = "exited"

    def close(self) -> None:
        self._output.close()
        self.catch_up()

    def _give(self, scene: SceneName, order: str, given: dict[str, Any]) -> int:
        number = next(self._numbers)
        self.record.scene = scene
        self._watchdog.note_progress()
        self._send({"id": number, "order": order, "scene": scene, **given})
        return number

    def _send(self, message: dict[str, Any]) -> None:
        self._orders.write(json.dumps(message).encode() + b"\n")

    def _wait_for(self, is_awaited: Callable[[Entry], bool]) -> Entry:
        record = self.record
        while True:
            has_ended = self._process.poll() is not None
            had_answered = self._output.has_rpc_answer
            record.journal.catch_up()
            for entry in record.journal.entries[self._entries_read :]:
                self._entries_read += 1
                if entry["type"] == "request":
                    self._reply(entry)
                elif is_awaited(entry):
                    return entry
            if has_ended:
                raise _PiEndedError
            if had_answered and not record.journal.entries:
                record.ending = "probe-absent"
                raise CutShortError
            self._watchdog.check()
            time.sleep(_POLL_SECONDS if "ready" in record.times else _POLL_SECONDS_AT_START)

    def _reply(self, asked: Entry) -> None:
        record, request = self.record, Request.of(asked)
        record.requests.append(request)
        if request.kind == "main":
            record.times.setdefault("request", time.monotonic())
            self._unscripted_requests = self._unscripted_requests + 1 if self.script.is_over else 0
        if self._unscripted_requests >= _MOST_UNSCRIPTED_REQUESTS:
            if record.ending == "endless":
                return
            record.ending = "endless"
            raise CutShortError
        reply = asdict(self.script.reply(request))
        self._send({"id": asked["id"], "is_last": self.script.is_over, **reply})
        if request.kind == "main" or len(record.requests) < _MOST_SIDE_REQUESTS:
            self._watchdog.note_progress()


@contextmanager
def conversation(
    stage: Stage,
    record: RunRecord,
    command: list[str],
    environment: dict[str, str],
    timeout: float | None,
) -> Iterator[Conversation]:
    """Pi runs inside the block, which ends early if Pi does. Raises OSError if it cannot start."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    record.times["launched"] = time.monotonic()
    with (
        open(stage.root / "orders.jsonl", "wb", buffering=0) as orders,
        launch(stage, command, cwd=stage.working_dir, env=environment, **pipes) as process,
    ):
        talk = Conversation(stage, record, process, orders, timeout)
        try:
            with suppress(CutShortError):
                yield talk
            with suppress(CutShortError):
                talk.shut_down()
        except TimeLimitError:
            pass
        except _PiEndedError:
            record.ending, record.exit_status = "exited", process.returncode
        finally:
            progress.tell("", 0)
        record.times["ended"] = time.monotonic()
    talk.close()
