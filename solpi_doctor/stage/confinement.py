"""The kernel's rules for a stage, with what a canary showed them to stop."""

import os
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from solpi_doctor.install.probe import Confinement
from solpi_doctor.stage import janitor
from solpi_doctor.stage.helpers import helper_program, warden_for
from solpi_doctor.stage.sandboxes import Rules, system_rules

_CANARY_SECONDS = 30.0

# One canary speaks for all the stages of a run.
_shown: list[frozenset[str] | None] = []
_showing = threading.Lock()


@contextmanager
def rules_for(root: Path, *, sandbox: bool) -> Iterator[Rules]:
    def nothing(why: str) -> Confinement:
        return Confinement(processes=sys.platform == "linux", why_not=why)

    if not sandbox:
        yield Rules(nothing("--no-sandbox was given"), is_wanted=False)
        return
    with _showing:
        if not _shown:
            _shown.append(refused_to_canary(root / "canary"))
    refused = _shown[0]
    if refused is None:
        yield Rules(nothing("this system's sandbox does not let a program work"))
        return
    with system_rules(root) as rules:
        why = rules.enforced.why_not or "this system's sandbox let a write through"
        enforced = nothing("" if "writes" in refused else why)
        shown = dict.fromkeys(refused, True)
        yield rules._replace(
            enforced=enforced.but(landlock_abi=rules.enforced.landlock_abi, **shown)
        )


def refused_to_canary(folder: Path) -> frozenset[str] | None:
    """Names of `Confinement`'s fields, or None if the canary could not work in its own folder.

    The canary's stage is a part of `folder`, so what gets out is still in the doctor's own.
    """
    if sys.platform == "win32":
        return frozenset()
    with ExitStack() as stack:
        (folder / "stage").mkdir(parents=True)
        stack.callback(janitor.delete, str(folder))
        ports = [_port(stack, kind) for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM)]
        with suppress(OSError):
            _listen_in(stack, folder)
        lifeline = os.pipe()
        for end in lifeline:
            stack.callback(os.close, end)
        rules = stack.enter_context(system_rules(folder / "stage"))
        warden, passed = warden_for(rules, lifeline[0])
        canary = [*helper_program("canary.py"), *map(str, (*ports, os.getpid()))]
        try:
            printed = subprocess.check_output(
                [*warden, *canary],
                cwd=folder / "stage",
                pass_fds=passed,
                stdin=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                timeout=_CANARY_SECONDS,
                start_new_session=True,
            )
        except subprocess.SubprocessError:
            return None
    return frozenset(printed.decode().split())


def _port(stack: ExitStack, kind: int) -> int:
    """Where there is no loopback to listen on: 0, which leads nowhere."""
    with suppress(OSError):
        listener = stack.enter_context(socket.socket(type=kind))
        listener.bind(("127.0.0.1", 0))
        if kind == socket.SOCK_STREAM:
            listener.listen()
        return int(listener.getsockname()[1])
    return 0


def _listen_in(stack: ExitStack, folder: Path) -> None:
    if sys.platform == "linux":
        # A socket's path is limited to about 100 bytes, which a temp folder's may exceed.
        descriptor = os.open(folder, os.O_PATH)
        stack.callback(os.close, descriptor)
        folder = Path(f"/proc/self/fd/{descriptor}")
    if sys.platform != "win32":
        stack.enter_context(socket.create_server(str(folder / "listener"), family=socket.AF_UNIX))
