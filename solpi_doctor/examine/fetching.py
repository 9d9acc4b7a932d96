"""Fetching a release of Pi with the user's own npm."""

import os
import re
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from solpi_doctor.examine.npm import FetchError, Npm, empty_project
from solpi_doctor.pi.manifest import read_manifest, text_at
from solpi_doctor.pi.versions import PI_PACKAGE

LATEST = "latest"
VERSION = re.compile(r"\d+\.\d+\.\d+(?:-[0-9A-Za-z.-]+)?")


@dataclass(frozen=True)
class Fetcher:
    npm: Npm
    # Each release gets a folder here, or finds the one that an earlier run left.
    releases: Path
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
        printed = self.npm.run(
            ["view", f"{PI_PACKAGE}@{LATEST}", "version"], self.npm.scratch.project, PI_PACKAGE
        )
        if not (version := VERSION.search(printed)):
            raise FetchError("npm names no latest version.", is_unknown_version=True)
        return version[0]

    def _install(self, version: str, folder: Path) -> None:
        self.announce(f"Fetching Pi {version} with npm, scripts off. This uses the network.")
        with tempfile.TemporaryDirectory(prefix=".fetching-", dir=self.releases) as partial:
            project = empty_project(Path(partial, "pi"))
            self.npm.run(["install", f"{PI_PACKAGE}@{version}"], project, PI_PACKAGE)
            # Another run may have fetched it meanwhile.
            if not folder.exists():
                project.rename(folder)


def program_of(package: str | Path) -> str | None:
    """The file that a folder with Pi's package.json offers as `pi`."""
    entry = text_at(read_manifest(package), "bin", "pi")
    path = os.path.realpath(os.path.join(package, entry)) if entry else ""
    return path if os.path.isfile(path) else None
