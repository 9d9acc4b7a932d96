"""Finding a program as the user's shell would."""

import os
import shutil
import sys

_USUAL_ENDINGS = ".com;.exe;.bat;.cmd"


def find_program(name: str, search_path: str | None = None) -> str | None:
    """`name` may be a path. `search_path` stands for PATH."""
    if sys.platform != "win32":
        return shutil.which(name, path=search_path)
    # There shutil.which looks first in the current folder, which may be an untrusted project.
    listed = os.environ.get("PATH", "") if search_path is None else search_path
    folders = [folder.strip('"') for folder in listed.split(os.pathsep) if folder]
    endings = (os.environ.get("PATHEXT") or _USUAL_ENDINGS).lower().split(os.pathsep)
    names = [name + ending for ending in endings if ending]
    if os.path.splitext(name)[1].lower() in filter(None, endings):
        names = [name]
    if not os.path.dirname(name):
        names = [os.path.join(folder, file) for folder in folders for file in names]
    return next(filter(os.path.isfile, names), None)
