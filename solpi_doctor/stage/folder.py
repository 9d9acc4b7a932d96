"""The stage's temp folder, and the promise that nothing of it outlives the run."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.trust import SKILLS_FOLDER
from solpi_doctor.stage import janitor
from solpi_doctor.stage.confinement import rules_for
from solpi_doctor.stage.helpers import helper_program
from solpi_doctor.stage.sandboxes import Rules
from solpi_doctor.system.files import is_same_place, is_within
from solpi_doctor.system.limits import MIB
from solpi_doctor.system.processes import fill_standard_descriptors
from solpi_doctor.system.signals import uninterrupted

_ROOM_NEEDED = 2 * MIB
if sys.platform == "win32":
    # The user's own lies inside home, and so below ~/.agents/skills.
    _SHARED_TEMPS = [os.path.join(os.environ.get("SYSTEMROOT", r"C:\Windows"), "Temp")]
    _NO_CONSOLE = subprocess.CREATE_NO_WINDOW
else:
    _SHARED_TEMPS = ["/tmp", "/var/tmp"]
    _NO_CONSOLE = 0


@dataclass(frozen=True)
class Stage:
    root: Path
    real: Locations
    rules: Rules
    # While any process holds this descriptor, the janitor waits.
    janitors_input: int
    # Pi runs with the real home, project and environment. See stage/control.py.
    is_control: bool = False

    @property
    def working_dir(self) -> Path:
        is_real = self.is_control and os.path.isdir(self.real.project)
        return Path(self.real.project) if is_real else self.project

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def usual_agent_dir(self) -> Path:
        return self.home / ".pi" / "agent"

    @cached_property
    def agent_dir(self) -> Path:
        """Out of the usual place if the real one is, since some extensions look only there.

        One that --agent-dir names may be a copy of the usual one, as in a repository of dotfiles.
        """
        real = self.real
        is_usual = real.agent_dir_named or is_same_place(real.agent_dir, real.usual_agent_dir)
        return self.usual_agent_dir if is_usual else self.root / "agent"

    @property
    def project(self) -> Path:
        return self.root / "project"

    @property
    def project_dir(self) -> Path:
        return self.project / self.real.config_dir_name

    @property
    def sessions(self) -> Path:
        return self.root / "sessions"

    @property
    def temp(self) -> Path:
        return self.root / "tmp"

    @property
    def stand_ins(self) -> dict[Path, str]:
        """Each folder of the stage and the real one that it stands for, the innermost first."""
        return {
            self.agent_dir: self.real.agent_dir,
            self.project: self.real.project,
            self.home: self.real.home,
        }

    def staged(self, real_path: str) -> Path | None:
        for ours, theirs in self.stand_ins.items():
            if is_within(real_path, theirs):
                return ours / os.path.relpath(real_path, theirs)
        return None

    def unstaged(self, text: str) -> str:
        """`text` with each of the stage's paths replaced by the one that it stands for."""
        for ours, theirs in (self.stand_ins | {self.root: "<stage>"}).items():
            # On Windows, Pi's loader spells paths with forward slashes.
            text = text.replace(str(ours), theirs).replace(ours.as_posix(), theirs)
        return text


@contextmanager
def empty_stage(
    real: Locations, *, sandbox: bool = True, is_control: bool = False
) -> Iterator[Stage]:
    """Raises OSError when no folder can be made. A control is confined even with no `sandbox`."""
    fill_standard_descriptors()
    cleanup = ExitStack()
    try:
        with uninterrupted():
            root = Path(tempfile.mkdtemp(prefix="solpi-doctor-", dir=temp_parent(real)))
            cleanup.callback(janitor.delete, str(root))
            janitors_input = _start_janitor(root, cleanup)
        rules = cleanup.enter_context(rules_for(root, sandbox=sandbox or is_control))
        stage = Stage(root, real, rules, janitors_input, is_control)
        for folder in (stage.home, stage.agent_dir, stage.project, stage.sessions, stage.temp):
            folder.mkdir(parents=True)
        # On a disk that fills up later, Pi would fail and get the blame.
        (root / "room").write_bytes(bytes(_ROOM_NEEDED))
        (root / "room").unlink()
        yield stage
    finally:
        with uninterrupted():
            cleanup.close()


def users_temp() -> str:
    # tempfile.gettempdir() writes to try each folder, and ends up in the current one.
    return next(filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), _SHARED_TEMPS[0])


def temp_parent(real: Locations) -> str:
    """The first temp folder outside any repository, and if possible outside the project."""
    folders = [Path(os.path.realpath(folder)) for folder in (users_temp(), *_SHARED_TEMPS)]
    usable = [folder for folder in folders if not _has_users_files_above(folder)]
    if not usable:
        raise OSError("every temp folder lies inside a repository")
    outside = [folder for folder in usable if not is_within(folder, real.project)]
    return str((outside or usable)[0])


def _has_users_files_above(folder: Path) -> bool:
    """Git and Pi both look upwards from the stage, and must find nothing."""
    for above in (folder, *folder.parents):
        if os.path.exists(above / ".git") or os.path.exists(above / SKILLS_FOLDER):
            return True
    return False


def _start_janitor(root: Path, cleanup: ExitStack) -> int:
    process = subprocess.Popen(
        [*helper_program("janitor.py"), str(root)],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        start_new_session=True,
        creationflags=_NO_CONSOLE,
    )
    cleanup.enter_context(process)
    cleanup.callback(process.kill)
    assert process.stdin
    return process.stdin.fileno()
