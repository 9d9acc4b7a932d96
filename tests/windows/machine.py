"""The scratch install, as Windows has it. Elsewhere it is the usual one."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.install import Install, write
from tests.support.paths import CACHE

IS_WINDOWS = sys.platform == "win32"
on_windows = pytest.mark.skipif(not IS_WINDOWS, reason="Needs Windows, or scripts/wine.py")
# Set by scripts/wine.py.
WINE_FOLDER = os.environ.get("SOLPI_WINE_FOLDER")
IS_WINE = IS_WINDOWS and bool(WINE_FOLDER)
PROGRAMS = Path(WINE_FOLDER) if IS_WINE else CACHE


class WindowsInstall(Install):
    def __init__(self, root, version):
        super().__init__(root, version)
        for name in ("SYSTEMROOT", "COMSPEC", "PATHEXT", "PROGRAMFILES"):
            self.env[name] = os.environ[name]
        self.env |= {"USERPROFILE": self.env.pop("HOME"), "TEMP": self.env.pop("TMPDIR")}

    def use_node(self, name):
        folders = (self.modules / ".bin", PROGRAMS / name, Path(os.environ["COMSPEC"]).parent)
        # As Windows spells it.
        self.env.pop("PATH", None)
        self.env["Path"] = os.pathsep.join(map(str, folders))

    def pi(self, *arguments):
        command = [self.modules / ".bin/pi.cmd", "--offline", *map(str, arguments)]
        options = {"cwd": self.project, "env": self.env, "timeout": 120, "encoding": "utf-8"}
        return subprocess.run(command, capture_output=True, input="", **options)

    def pi_loads(self, path):
        """Real Pi's word on whether it runs this file, which is made to say so."""
        original = path.read_bytes()
        write(path, 'console.error("LOADED"); process.exit(0);')
        try:
            return "LOADED" in self.pi("--mode", "rpc").stderr
        finally:
            path.write_bytes(original)


def an_install(root, version):
    return (WindowsInstall if IS_WINDOWS else Install)(root, version)


def add_recording(install, recording):
    shutil.copytree(recording / "agent/sessions", install.agent / "sessions", dirs_exist_ok=True)
