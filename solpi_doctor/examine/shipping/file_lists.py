"""Which files of a checkout its users get. npm or git says so, and neither writes there."""

import json
import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from solpi_doctor.examine.npm import LONGEST_LISTING, FetchError, Npm
from solpi_doctor.examine.shipping.limits import Tally
from solpi_doctor.pi.manifest import read_manifest
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.short_run import run_to_end
from solpi_doctor.system.programs import find_program

AS_IT_LIES = "To try the folder as it lies, add `--ships-by folder`."
_IGNORE_FILES = (".npmignore", ".gitignore")
_GIT_SECONDS = 60


def files_in(folder: str, tally: Tally) -> Iterator[str]:
    """From its root, with forward slashes. A link to a folder counts as a file."""
    for parent, folders, files in os.walk(folder):
        folders[:] = (name for name in folders if name not in (".git", "node_modules"))
        links = (name for name in folders if os.path.islink(os.path.join(parent, name)))
        for name in (*files, *links):
            tally.add(0)
            yield Path(parent, name).relative_to(folder).as_posix()


def published(checkout: str, files: list[str], npm: Npm) -> set[str]:
    """npm is shown empty files of the same names, and a manifest with no script to run."""
    skeleton = npm.scratch.root / "skeleton"
    for file in files:
        real, stand_in = Path(checkout, file), skeleton / file
        # npm publishes no link.
        if real.is_file() and not real.is_symlink():
            stand_in.parent.mkdir(parents=True, exist_ok=True)
            if real.name in _IGNORE_FILES:
                shutil.copyfile(real, stand_in)
            else:
                stand_in.touch()
    skeleton.mkdir(exist_ok=True)
    (skeleton / "package.json").write_text(json.dumps(read_manifest(checkout) | {"scripts": {}}))
    printed = npm.run(["pack", "--dry-run", "--json", "--offline"], skeleton)
    try:
        (package,), _ = json.JSONDecoder().raw_decode(printed, printed.index("[\n"))
        return {file["path"] for file in package["files"]}
    except (ValueError, LookupError, TypeError):
        raise FetchError("npm gave no list of files.") from None


def tracked(checkout: str, scratch: Stage) -> set[str]:
    if not (git := find_program("git")):
        raise FetchError("There is no git on PATH.")
    # A repository's own configuration can name a program for git to run.
    command = [git, "-c", "core.fsmonitor=false", "--no-optional-locks", "ls-files", "-z"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    ending = run_to_end(
        scratch, command, _GIT_SECONDS, limit=LONGEST_LISTING, cwd=checkout, env=environment
    )
    if ending.status != 0:
        raise FetchError("`git ls-files` fails there.")
    return set(ending.output.split("\0"))
