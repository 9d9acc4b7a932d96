"""Real Pi under tmux at 80 columns: the witness of what a user sees, and of whether Pi lives."""

import shlex
import subprocess
import tempfile
import time
from contextlib import contextmanager

_PATIENCE_SECONDS = 60
ENDED = "PI HAS ENDED"


class Screen:
    def __init__(self, socket):
        self._socket = socket

    def tmux(self, *words, **options):
        command = ["tmux", "-S", self._socket, "-f", "/dev/null", *words]
        return subprocess.run(command, capture_output=True, text=True, **options).stdout

    @property
    def text(self):
        return " ".join(self.tmux("capture-pane", "-p", "-J", "-S", "-").split())

    def shown(self, *texts, count=1, meanwhile=lambda: None):
        """Waits for one of these, and gives it."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while True:
            screen = self.text
            if found := [text for text in texts if screen.count(text) >= (text == ENDED or count)]:
                return found[0]
            assert time.monotonic() < deadline, screen
            time.sleep(0.1)
            meanwhile()

    def enter(self, line):
        self.tmux("send-keys", "-l", line)
        self.shown(line, ENDED)
        self.tmux("send-keys", "Enter")


@contextmanager
def pi_under_tmux(install, *flags):
    """On the loopback model, once Pi takes input."""
    pi = shlex.join(["pi", "--offline", *flags])
    with tempfile.TemporaryDirectory() as folder:
        screen = Screen(f"{folder}/socket")
        session = ("new-session", "-d", "-x", "80", "-y", "50", f"{pi}; echo {ENDED}; sleep 600")
        screen.tmux(*session, cwd=install.project, env=install.warm_env() | {"SHELL": "/bin/sh"})
        try:
            screen.shown("small", ENDED)
            screen.enter("/session")
            # Pi ignores Enter until it has started.
            screen.shown("Session Info", ENDED, meanwhile=lambda: screen.tmux("send-keys", "Enter"))
            yield screen
        finally:
            screen.tmux("kill-server")
