import subprocess
import sys

import pytest

from solpi_doctor.pi.processes import is_pis_command_line
from tests.support.paths import REPOSITORY

# Dependencies have their own ways on other systems, so they are loaded before the names go.
WITHOUT_POSIX = """
import ast, importlib, os, pathlib, signal, sys

files = [file for file in pathlib.Path("solpi_doctor").rglob("*.py") if file.stem != "__main__"]
POSIX_MODULES = "fcntl grp posix pty pwd resource termios tty".split()
for node in (node for file in files for node in ast.parse(file.read_bytes()).body):
    if isinstance(node, ast.Import | ast.ImportFrom):
        name = getattr(node, "module", node.names[0].name)
        if not name.startswith(("solpi_doctor", *POSIX_MODULES)):
            exec(ast.unparse(node), {})
for name in '''O_NOFOLLOW O_NONBLOCK O_DIRECTORY O_CLOEXEC O_PATH O_NOCTTY SEEK_DATA SEEK_HOLE fork
        killpg setsid getuid geteuid mkfifo pread posix_fadvise sched_getaffinity'''.split():
    delattr(os, name)
for name in "SIGKILL SIGHUP SIGPIPE SIGALRM SIGCHLD pthread_sigmask alarm".split():
    delattr(signal, name)
sys.modules.update(dict.fromkeys(POSIX_MODULES))
for file in files:
    importlib.import_module(".".join(file.with_suffix("").parts).removesuffix(".__init__"))
print(len(files))
"""


def test_every_module_imports_without_posix():
    printed = subprocess.check_output([sys.executable, "-c", WITHOUT_POSIX], cwd=REPOSITORY)
    assert int(printed) > 100


@pytest.mark.parametrize(
    ("words", "is_pi"),
    [
        (["pi", "", ""], True),
        (["pi-rpc"], True),
        ([r"C:\Tools\pi.exe", "--continue"], True),
        (["node", r"C:\npm\\node_modules\@scope\pi-coding-agent\dist\bundle\cli.js"], True),
        ([r"C:\Program Files\nodejs\node.exe", "C:/npm/pi-coding-agent/dist/cli.js", "-p"], True),
        (["node", "lint.js", "/npm/pi-coding-agent/dist/cli.js"], False),
        (["vim", "/npm/pi-coding-agent/dist/cli.js"], False),
        (["pip"], False),
        ([], False),
    ],
)
def test_a_running_pi_is_known_by_its_command_line(words, is_pi):
    assert is_pis_command_line(words) == is_pi
