"""Node, npm and Pi, and whether they fit together."""

import os
import re
import shutil
from pathlib import Path

from solpi_doctor.pi.executables import PiExecutable, describe, head_of, on_path, quiet_node
from solpi_doctor.pi.manifest import nearest_package, read_manifest, text_at, value_at
from solpi_doctor.pi.npm_range import satisfies
from solpi_doctor.pi.source.resolution import find_package
from solpi_doctor.pi.versions import NODE_FLOOR, at_least
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.processes import output_of

# However short the limit for Pi, a busy machine must not make Node look absent.
_VERSION_SECONDS = 3.0


class Program(Frozen):
    path: str
    version: str | None = None


class Sibling(Frozen):
    """One of the `pi-*` packages that Pi itself is made of."""

    name: str
    wanted: str
    version: str | None
    in_range: bool


class Toolchain(Frozen):
    pi: PiExecutable | None
    pi_asked_for: str | None = None
    on_path: tuple[PiExecutable, ...] = ()
    node: Program | None = None
    npm: Program | None = None
    siblings: tuple[Sibling, ...] = ()

    @property
    def pi_version(self) -> str | None:
        return self.pi.version if self.pi else None

    @property
    def node_fits(self) -> bool:
        if not self.node or not self.node.version:
            return False
        wanted = self.pi.node_range if self.pi else None
        in_range = not wanted or satisfies(self.node.version, wanted) is not False
        return at_least(self.node.version, NODE_FLOOR) and in_range


def read_toolchain(
    pi: PiExecutable | None, asked_for: str | None, timeout: float, project: str
) -> Toolchain:
    others = (path for name in ("pi", "omp") for path in on_path(name))
    return Toolchain(
        pi=pi,
        pi_asked_for=asked_for,
        on_path=tuple(pi if pi and path == pi.path else describe(path) for path in others),
        node=_node((pi and pi.interpreter) or "node", max(timeout / 3, _VERSION_SECONDS), project),
        npm=_npm(),
        siblings=_siblings(pi.package_dir) if pi and pi.package_dir and pi.kind != "binary" else (),
    )


def _node(name: str, timeout: float, project: str) -> Program | None:
    path = shutil.which(name)
    if not path:
        return None
    # A version manager's shim picks its Node by home and folder, so the stage needs the real file.
    real = Path(path).resolve()
    is_shim = real.stem not in ("node", "nodejs") or real.parent.name == "shims"
    is_shim = is_shim or head_of(path).startswith("#!")
    question = ("-p", "process.version + ' ' + process.execPath") if is_shim else ("--version",)
    folder = project if os.path.isdir(project) else None
    printed = output_of([os.path.abspath(path), *question], timeout, cwd=folder, env=quiet_node())
    answer = re.search(r"(?m)^v(\d+\.\d+\.\d+\S*) ?(.*)", printed)
    if not answer:
        return Program(path=path)
    return Program(path=answer[2].strip() or os.path.abspath(path), version=answer[1])


def _npm() -> Program | None:
    path = shutil.which("npm")
    if not path:
        return None
    _, manifest = nearest_package(os.path.realpath(path)) or (None, {})
    is_npm = text_at(manifest, "name") == "npm"
    return Program(path=path, version=text_at(manifest, "version") if is_npm else None)


def _siblings(package_dir: str) -> tuple[Sibling, ...]:
    dependencies = value_at(read_manifest(package_dir), "dependencies")
    found = []
    for name, wanted in dependencies.items() if isinstance(dependencies, dict) else ():
        if re.match(r"@[^/]+/pi-", name) and isinstance(wanted, str):
            folder = find_package(name, package_dir)
            version = text_at(read_manifest(folder), "version") if folder else None
            in_range = version is None or satisfies(version, wanted) is not False
            found.append(Sibling(name=name, wanted=wanted, version=version, in_range=in_range))
    return tuple(found)
