"""Talking to a Pi in RPC mode: one JSON object per line."""

import itertools
import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO, Any

from solpi_doctor.system.limits import MIB

Message = dict[str, Any]

_LONGEST_LINE = 16 * MIB
_KEPT_STDERR = 4 * MIB
_POLL_SECONDS = 0.1


class PiEndedError(Exception):
    """Pi exited before the conversation was over."""


class Rpc:
    """Each wait calls `check`, which may raise, and raises PiEndedError once Pi is gone."""

    def __init__(
        self,
        process: "subprocess.Popen[bytes]",
        check: Callable[[], None],
        listen: Callable[[Message], None],
        takes_line: Callable[[str], bool],
    ) -> None:
        assert process.stdin and process.stdout and process.stderr
        self._process, self._stdin, self._check = process, process.stdin, check
        self._listen, self._takes_line = listen, takes_line
        self._numbers = itertools.count()
        self._messages: queue.Queue[Message] = queue.Queue(maxsize=1000)
        self._outgoing: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._stderr = bytearray()
        self._readers = [
            threading.Thread(target=self._read_messages, args=(process.stdout,), daemon=True),
            threading.Thread(target=self._read_stderr, args=(process.stderr,), daemon=True),
        ]
        # Writing has a thread too: a Pi that has stopped reading must not block the doctor.
        for thread in (*self._readers, threading.Thread(target=self._write, daemon=True)):
            thread.start()

    def send(self, **message: Any) -> None:
        self._outgoing.put(json.dumps(message).encode() + b"\n")

    def call(self, command: str, **fields: Any) -> Message:
        number = str(next(self._numbers))
        self.send(id=number, type=command, **fields)
        while True:
            message = self._next(_POLL_SECONDS)
            if message and message.get("type") == "response" and message.get("id") == number:
                return message

    def wait_for(self, kind: str, seconds: float) -> None:
        """Take in messages until one of this type comes, or the time is up."""
        deadline = time.monotonic() + seconds
        while (left := deadline - time.monotonic()) > 0:
            message = self._next(left)
            if message and message.get("type") == kind:
                return

    def end_input(self) -> None:
        self._outgoing.put(b"")

    def _next(self, seconds: float) -> Message | None:
        """The next message, after the listener has seen it; None after a silence."""
        self._check()
        try:
            message = self._messages.get(timeout=seconds)
        except queue.Empty:
            # A child of Pi can hold the pipes open, so their end is no sign of Pi's.
            if self._process.poll() is not None:
                raise PiEndedError from None
            return None
        self._listen(message)
        return message

    def stderr(self) -> str:
        return self._stderr.decode(errors="replace")

    def close(self) -> None:
        """Once Pi has ended: take in the rest of what it wrote."""
        self.end_input()
        for reader in self._readers:
            reader.join(_POLL_SECONDS)

    def _write(self) -> None:
        with suppress(OSError), self._stdin:
            while line := self._outgoing.get():
                self._stdin.write(line)
                self._stdin.flush()

    def _read_messages(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(_LONGEST_LINE):
                try:
                    message = json.loads(line)
                except (ValueError, RecursionError):
                    self._keep(line)
                    continue
                if isinstance(message, dict):
                    self._messages.put(message)

    def _read_stderr(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(MIB):
                self._keep(line)

    def _keep(self, line: bytes) -> None:
        if self._takes_line(line.decode(errors="replace")):
            return
        self._stderr += line
        del self._stderr[:-_KEPT_STDERR]
