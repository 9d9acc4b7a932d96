"""Fetching a release of Pi with the user's own npm: the doctor's only use of the network."""

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from solpi_doctor.pi.executables import quiet_node
from solpi_doctor.pi.manifest import read_manifest, text_at
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.pi.versions import PI_PACKAGE
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.short_run import run_to_end
from solpi_doctor.system.programs import find_program

LATEST = "latest"
VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?")

_NPM_SECONDS = 600
_NPM_FLAGS = (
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
_NO_NETWORK = re.compile(r"ENOTFOUND|EAI_AGAIN|ECONN\w+|E\w*TIME\w*OUT|E\w+UNREACH|ENOTCACHED")


class FetchError(Exception):
    """A sentence for the user. It quotes only npm's code, since an address can hold a key."""

    def __init__(self, why: str, *, is_unknown_version: bool = False) -> None:
        super().__init__(why)
        self.is_unknown_version = is_unknown_version


@dataclass(frozen=True)
class Fetcher:
    # Unconfined. It takes npm's cache and logs, which would otherwise go to the user's home.
    scratch: Stage
    # Each release gets a folder here, or finds the one that an earlier run left.
    releases: Path
    toolchain: Toolchain
    announce: Callable[[str], None]

    def fetch(self, version: str) -> str:
        """The file that starts this release. Raises FetchError."""
        try:
            version = self._latest() if version == LATEST else version
            folder = self.releases / f"pi-{version}"
            if not folder.exists():
                self._install(version, folder)
        except OSError as error:
            raise FetchError(f"It could not be stored ({error.strerror or error}).") from None
        package = folder / "node_modules" / PI_PACKAGE
        program = program_of(package)
        if not program or text_at(read_manifest(package), "version") != version:
            raise FetchError(f"{folder} does not hold that release. Delete it.")
        return program

    def _latest(self) -> str:
        self.announce("Asking npm for the latest Pi. This uses the network.")
        printed = self._npm(["view", f"{PI_PACKAGE}@{LATEST}", "version"], self.scratch.project)
        if not (version := VERSION.search(printed)):
            raise FetchError("npm names no latest version.", is_unknown_version=True)
        return version[0]

    def _install(self, version: str, folder: Path) -> None:
        self.announce(f"Fetching Pi {version} with npm, scripts off. This uses the network.")
        with tempfile.TemporaryDirectory(prefix=".fetching-", dir=self.releases) as partial:
            # npm's --prefix would hide its global configuration, so it is run in a project.
            project = Path(partial, "pi")
            project.mkdir()
            (project / "package.json").write_bytes(b'{"private": true}\n')
            self._npm(["install", f"{PI_PACKAGE}@{version}"], project)
            # Another run may have fetched it meanwhile.
            if not folder.exists():
                project.rename(folder)

    def _npm(self, arguments: list[str], folder: Path) -> str:
        node, npm = self.toolchain.node, self.toolchain.npm
        nodes_folder = [os.path.dirname(node.path)] if node else []
        search_path = os.pathsep.join([*nodes_folder, *os.get_exec_path()])
        program = find_program("npm", search_path) or (npm and npm.path)
        if not program:
            raise FetchError("There is no npm on PATH.")
        temp = self.scratch.temp
        environment = quiet_node() | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(temp))
        places = (f"--cache={temp / 'npm'}", f"--logs-dir={temp / 'logs'}")
        ending = run_to_end(
            self.scratch,
            [program, *arguments, *_NPM_FLAGS, *places],
            _NPM_SECONDS,
            cwd=folder,
            env=environment | {"PATH": search_path},
        )
        if ending.status != 0:
            raise _failure(ending.status, ending.output)
        return ending.output


def program_of(package: str | Path) -> str | None:
    """The file that a folder with Pi's package.json offers as `pi`."""
    entry = text_at(read_manifest(package), "bin", "pi")
    path = os.path.realpath(os.path.join(package, entry)) if entry else ""
    return path if os.path.isfile(path) else None


def _failure(status: int | None, output: str) -> FetchError:
    if status is None:
        return FetchError(f"npm did not finish in {_NPM_SECONDS // 60} minutes.")
    found = re.search(r"(?m)^npm (?:error|ERR!) code (\w+)", output)
    code = found[1] if found else f"exit status {status}"
    if code == "ETARGET" and f"for {PI_PACKAGE}@" in output:
        return FetchError("npm's registry has no such version.", is_unknown_version=True)
    if _NO_NETWORK.fullmatch(code):
        return FetchError(f"npm cannot reach its registry ({code}).")
    return FetchError(f"npm failed ({code}).")
