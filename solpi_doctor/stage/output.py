"""What the staged Pi prints, read as it comes so that Pi never waits for the doctor."""

import subprocess
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from solpi_doctor.system.limits import MIB

_KEPT_BYTES = 4 * MIB
_LAST_WORDS_SECONDS = 0.1


class Output:
    """`takes_line` is offered each line first, and says whether it was its own."""

    def __init__(
        self, process: "subprocess.Popen[bytes]", takes_line: Callable[[str], bool]
    ) -> None:
        self.has_rpc_answer = False
        self._process, self._takes_line = process, takes_line
        self._kept = bytearray()
        self._readers = [
            threading.Thread(target=self._read, args=(stream,), daemon=True)
            for stream in (process.stdout, process.stderr)
        ]
        for reader in self._readers:
            reader.start()

    def stderr(self) -> str:
        return self._kept.decode(errors="replace")

    def close(self) -> None:
        """Once Pi has ended. A child of Pi can hold the pipes open."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        for reader in self._readers:
            reader.join(_LAST_WORDS_SECONDS)

    def _read(self, stream: IO[bytes]) -> None:
        with stream:
            while line := stream.readline(16 * MIB):
                if stream is self._process.stdout and line.startswith(b'{"'):
                    self.has_rpc_answer |= b'"get_state"' in line[:100]
                elif not self._takes_line(line.decode(errors="replace")):
                    self._kept += line
                    del self._kept[:-_KEPT_BYTES]
