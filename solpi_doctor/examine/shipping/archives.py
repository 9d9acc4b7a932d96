"""A tarball or a package of npm's registry, installed as `pi install` would, but for scripts."""

import json
import re
import shutil
import tarfile
import zlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import Any

from solpi_doctor.examine.npm import FetchError, Npm, empty_project
from solpi_doctor.examine.shipping.limits import Tally
from solpi_doctor.pi.manifest import text_at, value_at
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.limits import SMALL_FILE_BYTES

TARBALL_ENDINGS = (".tgz", ".tar.gz", ".tar")
_NAME = re.compile(r"(?:@[\w-][\w.-]*/)?\w[\w.-]*", re.ASCII)
# Not a path, an address or an alias, which npm would take in the same place.
_VERSION = re.compile(r"[\w^~*<>=][\w.^~*<>=| +-]*", re.ASCII)
_NETWORK = "with npm, scripts off. This uses the network."


def fetched(asked: str, npm: Npm, announce: Callable[[str], None]) -> Path:
    """The folder of the package that npm:NAME[@VERSION] names. Raises FetchError."""
    spec = parse_source(asked, "")
    name, wanted = spec.identity, spec.wanted or "latest"
    is_path = wanted.lower().endswith(TARBALL_ENDINGS)
    if is_path or not (_NAME.fullmatch(name) and _VERSION.fullmatch(wanted)):
        raise UsageError("After npm: give NAME or NAME@VERSION, as in npm:@scope/kit@1.2.0.")
    announce(f"Fetching {name}@{wanted} {_NETWORK}")
    folder = empty_project(npm.scratch.root / "download")
    npm.run(["pack", f"{name}@{wanted}", f"--pack-destination={folder}"], folder, name)
    if not (tarball := next(folder.glob("*.tgz"), None)):
        raise FetchError("npm gave no tarball.")
    return unpacked(tarball, asked, npm, lambda news: None)


def unpacked(tarball: Path, shown: str, npm: Npm, announce: Callable[[str], None]) -> Path:
    """The package's folder, with its dependencies beside it. Raises FetchError."""
    manifest = _inspected(tarball, shown)
    name = text_at(manifest, "name") or ""
    if not _NAME.fullmatch(name):
        raise UsageError(f"{shown} has no package.json with a valid name. Make it with `npm pack`.")
    if any(value_at(manifest, group) for group in ("dependencies", "optionalDependencies")):
        announce(f"Fetching the dependencies of {name} {_NETWORK}")
    store = empty_project(npm.scratch.root / "store")
    shutil.copyfile(tarball, store / "candidate.tgz")
    npm.run(["install", "./candidate.tgz", "--legacy-peer-deps", "--no-bin-links"], store)
    return store / "node_modules" / name


def _inspected(tarball: Path, shown: str) -> Any:
    """Its manifest. Nothing is unpacked until every member has passed."""
    tally, manifest = Tally(shown), None
    try:
        with tarfile.open(tarball) as archive:
            for member in archive:
                tally.add(member.size)
                path = PureWindowsPath(member.name)
                if _leaves(path) or _leaves(PureWindowsPath(member.linkname)):
                    raise UsageError(f"{shown} is refused: it would unpack outside its folder.")
                is_manifest = path.parts[1:] == ("package.json",) and member.isfile()
                if is_manifest and (file := archive.extractfile(member)):
                    manifest = json.loads(file.read(SMALL_FILE_BYTES))
    except (tarfile.TarError, EOFError, zlib.error):
        raise UsageError(f"{shown} is not a whole tarball. Make one with `npm pack`.") from None
    except (ValueError, RecursionError):
        raise UsageError(f"The package.json in {shown} is not JSON.") from None
    return manifest


def _leaves(path: PureWindowsPath) -> bool:
    return bool(path.anchor) or ".." in path.parts
