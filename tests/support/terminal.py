"""Pi's terminal UI in a pty, as the witness of what it lists and of what a key does."""

import os
import re
import select
import subprocess
import time
from contextlib import contextmanager, suppress

_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]_].*?(?:\x07|\x1b\\))")
_PATIENCE_SECONDS = 90


class Terminal:
    def __init__(self, descriptor):
        self._descriptor, self._output = descriptor, b""

    def press(self, keys):
        os.write(self._descriptor, keys.encode())

    def await_exit(self):
        with suppress(OSError):
            self.shown("(?!)")

    def shown(self, pattern):
        """Waits until Pi has drawn this, and gives the match."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            text = " ".join(_ESCAPE.sub("", self._output.decode(errors="replace")).split())
            if match := re.search(pattern, text):
                return match
            assert time.monotonic() < deadline, text
            if select.select([self._descriptor], [], [], 1)[0]:
                self._output += os.read(self._descriptor, 1 << 16)


@contextmanager
def pi_in_a_terminal(install, flags=("--no-session",)):
    import pty
    import termios

    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (80, 500))
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    environment = install.warm_env() | {"TERM": "xterm-256color"}
    command = ["pi", "--offline", *map(str, flags)]
    with subprocess.Popen(command, cwd=install.project, env=environment, **streams) as process:
        os.close(theirs)
        try:
            yield Terminal(ours)
        finally:
            process.kill()
            os.close(ours)
