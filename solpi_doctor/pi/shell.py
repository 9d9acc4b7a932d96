"""The shell that Pi's bash tool would start, chosen as Pi chooses it."""

import os
import sys
from typing import Literal

from solpi_doctor.pi.locations import pi_path
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.programs import find_program


class Shell(Frozen):
    # None when Pi would find none.
    path: str | None
    fault: Literal["missing", "not-a-program", "cannot-start", "fails"] | None = None
    # A script may fail on the stage alone, for want of the real home or a connection.
    is_script: bool = False


def configured_shell(spelled: str, project: str) -> Shell:
    """Pi does not search PATH for it, so a bare `zsh` names a file in the project."""
    return _inspected(pi_path(spelled, project))


def default_shell() -> Shell:
    if sys.platform != "win32":
        usual = "/bin/bash"
        found = usual if os.path.exists(usual) else find_program("bash") or find_program("sh")
    else:
        found = next(filter(os.path.exists, _git_bashes()), None) or find_program("bash.exe")
    return _inspected(found) if found else Shell(path=None, fault="missing")


def _git_bashes() -> list[str]:
    programs = filter(None, map(os.environ.get, ("ProgramFiles", "ProgramFiles(x86)")))
    roots = [os.path.join(folder, "Git") for folder in programs]
    if git := find_program("git.exe"):
        roots.append(os.path.dirname(os.path.dirname(git)))
    return [os.path.join(root, "bin", "bash.exe") for root in roots]


def _inspected(path: str) -> Shell:
    if not os.path.exists(path):
        return Shell(path=path, fault="missing")
    if not os.path.isfile(path) or not os.access(path, os.X_OK):
        return Shell(path=path, fault="not-a-program")
    try:
        with open(path, "rb") as program:
            return Shell(path=path, is_script=program.read(2) == b"#!")
    except OSError:
        return Shell(path=path)
