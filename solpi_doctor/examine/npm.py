"""The user's own npm, run so that no package's script does."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from solpi_doctor.pi.executables import quiet_node
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.short_run import run_to_end
from solpi_doctor.system.limits import MIB
from solpi_doctor.system.programs import find_program

LONGEST_LISTING = 32 * MIB
_SECONDS = 600
_FLAGS = (
    "--ignore-scripts",
    "--global=false",
    "--no-audit",
    "--no-fund",
    "--no-update-notifier",
    "--loglevel=error",
    # By default npm takes over a minute to find that there is no network.
    "--fetch-retry-mintimeout=500",
    "--fetch-retry-maxtimeout=2000",
)
_ABSENT = "no-such-program"
_NO_NETWORK = re.compile(r"ENOTFOUND|EAI_AGAIN|ECONN\w+|E\w*TIME\w*OUT|E\w+UNREACH|ENOTCACHED")
_TOO_NEW = (
    "npm's `before` or `min-release-age` setting hides that version, if there is one. "
    "Lift it for this run."
)


class FetchError(Exception):
    """A sentence for the user. It quotes only npm's code, since an address can hold a key."""

    def __init__(self, why: str, *, is_unknown_version: bool = False) -> None:
        super().__init__(why)
        self.is_unknown_version = is_unknown_version


@dataclass(frozen=True)
class Npm:
    # Unconfined. It takes npm's cache and logs, which would otherwise go to the user's home.
    scratch: Stage
    toolchain: Toolchain

    def run(self, arguments: Sequence[str], folder: Path, package: str = "") -> str:
        """What it printed. `package` is the one that was asked for. Raises FetchError."""
        node, npm = self.toolchain.node, self.toolchain.npm
        nodes_folder = [os.path.dirname(node.path)] if node else []
        search_path = os.pathsep.join([*nodes_folder, *os.get_exec_path()])
        program = find_program("npm", search_path) or (npm and npm.path)
        if not program:
            raise FetchError("There is no npm on PATH.")
        temp = self.scratch.temp
        environment = quiet_node() | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp))
        places = (f"--cache={temp / 'npm'}", f"--logs-dir={temp / 'logs'}")
        # Despite --ignore-scripts, npm 10 runs `prepare` for a folder or a git repository.
        disarmed = (f"--{option}={temp / _ABSENT}" for option in ("script-shell", "git"))
        ending = run_to_end(
            self.scratch,
            [program, *arguments, *_FLAGS, *places, *disarmed],
            _SECONDS,
            limit=LONGEST_LISTING,
            cwd=folder,
            env=environment | {"PATH": search_path},
        )
        if ending.status != 0:
            raise _failure(ending.status, ending.output, package)
        return ending.output


def empty_project(folder: Path) -> Path:
    """npm's --prefix would hide its global configuration, so it is run in a project."""
    folder.mkdir()
    (folder / "package.json").write_bytes(b'{"private": true}\n')
    return folder


def _failure(status: int | None, output: str, package: str) -> FetchError:
    if status is None:
        return FetchError(f"npm did not finish in {_SECONDS // 60} minutes.")
    found = re.search(r"(?m)^npm (?:error|ERR!) code (\w+)", output)
    code = found[1] if found else f"exit status {status}"
    if code == "ENOVERSIONS" or (code == "ETARGET" and "with a date before" in output):
        return FetchError(_TOO_NEW)
    if package and code in ("ETARGET", "E404") and re.search(f"[ ']{re.escape(package)}@", output):
        what = "version" if code == "ETARGET" else "package"
        return FetchError(f"npm's registry has no such {what}.", is_unknown_version=True)
    if code in ("ETARGET", "E404"):
        return FetchError(f"npm's registry lacks something that it depends on ({code}).")
    if _ABSENT in output:
        return FetchError("It has a dependency that needs git or a script, and neither is run.")
    if _NO_NETWORK.fullmatch(code):
        return FetchError(f"npm cannot reach its registry ({code}).")
    return FetchError(f"npm failed ({code}).")
