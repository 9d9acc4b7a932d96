"""The stage's temp folder, and the promise that nothing of it outlives the run."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import STAGE_VARIABLE
from solpi_doctor.pi.trust import SKILLS_FOLDER
from solpi_doctor.system.files import is_within
from solpi_doctor.system.limits import MIB
from solpi_doctor.system.processes import child, kill_marked
from solpi_doctor.system.signals import uninterrupted

_ROOM_NEEDED = 2 * MIB
# Its input ends only if the doctor is killed outright, when no clean-up of ours can run.
_JANITOR = 'while read g; do all="$all -$g"; done; "$@"; kill -s KILL -- $all'
_CLEAR = f"import sys, {__name__} as folder; folder.clear(sys.argv[1])"


@dataclass(frozen=True)
class Stage:
    root: Path
    real: Locations
    janitor: "subprocess.Popen[bytes] | None"

    @property
    def home(self) -> Path:
        return self.root / "home"

    @property
    def agent_dir(self) -> Path:
        return self.home / self.real.config_dir_name / "agent"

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

    def unstaged(self, text: str) -> str:
        """`text` with each of the stage's paths replaced by the one that it stands for."""
        for ours, theirs in (
            (self.agent_dir, self.real.agent_dir),
            (self.project, self.real.project),
            (self.home, self.real.home),
            (self.root, "<stage>"),
        ):
            text = text.replace(str(ours), theirs)
        return text

    def guard(self, process: "subprocess.Popen[bytes]") -> None:
        if self.janitor and self.janitor.stdin:
            with suppress(OSError):
                self.janitor.stdin.write(b"%d\n" % process.pid)


@contextmanager
def empty_stage(real: Locations) -> Iterator[Stage]:
    """Raises OSError when no folder can be made."""
    cleanup = ExitStack()
    try:
        with uninterrupted():
            root = Path(tempfile.mkdtemp(prefix="solpi-doctor-", dir=temp_parent(real)))
            cleanup.callback(clear, str(root))
            stage = Stage(root, real, _janitor(root, cleanup))
        for folder in (stage.agent_dir, stage.project, stage.sessions, stage.temp):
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
    return next(filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP"))), "/tmp")


def temp_parent(real: Locations) -> str:
    """Git and Pi both look upwards, and must find nothing of the user's above the stage."""
    free = [
        folder
        for folder in (Path(os.path.realpath(one)) for one in (users_temp(), "/tmp", "/var/tmp"))
        if not any(
            os.path.exists(above / marker)
            for above in (folder, *folder.parents)
            for marker in (".git", SKILLS_FOLDER)
        )
    ]
    if not free:
        raise OSError("every temp folder lies inside a repository")
    return str(
        min(free, key=lambda folder: is_within(folder, real.project) and real.project != "/")
    )


def _janitor(root: Path, cleanup: ExitStack) -> "subprocess.Popen[bytes] | None":
    if sys.platform == "win32":
        return None
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    command = ["/bin/sh", "-c", _JANITOR, "janitor", sys.executable, "-Bc", _CLEAR, str(root)]
    modules = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    options = {"stdin": subprocess.PIPE, "bufsize": 0, "cwd": "/", "env": modules}
    return cleanup.enter_context(child(command, **options, **quiet))


def clear(root: str) -> None:
    """End what still runs on this stage, and delete it."""
    kill_marked(STAGE_VARIABLE, root)
    # An extension may leave a folder that its owner cannot list or change.
    for parent, folders, _ in os.walk(root):
        for folder in (Path(parent, name) for name in folders):
            with suppress(OSError):
                if not folder.is_symlink():
                    folder.chmod(stat.S_IRWXU)
    shutil.rmtree(root, ignore_errors=True)
