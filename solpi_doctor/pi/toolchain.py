"""Node, npm and Pi, and whether they fit together."""

import os
import re
from pathlib import Path

from pydantic import Field

from solpi_doctor.pi.executables import PiExecutable, describe, head_of, on_path, quiet_node
from solpi_doctor.pi.manifest import nearest_package, read_manifest, text_at, value_at
from solpi_doctor.pi.npm_range import satisfies
from solpi_doctor.pi.settings import Place
from solpi_doctor.pi.source.resolution import find_package
from solpi_doctor.pi.versions import NODE_FLOOR, PI_FLOOR, at_least
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.processes import output_of
from solpi_doctor.system.programs import find_program


class Program(Frozen):
    path: str
    version: str | None = None


class Sibling(Frozen):
    """One of the `pi-*` packages that Pi itself is made of."""

    name: str
    wanted: str
    version: str | None
    in_range: bool


class Invocation(Frozen):
    """How a launcher starts Pi. No report or bundle holds it: a flag's value may be a key."""

    # The runtime and Pi's own file.
    command: tuple[str, ...]
    flags: tuple[str, ...] = Field(repr=False)
    # The part of Pi's environment that the stage may have.
    variables: dict[str, str] = Field(repr=False)
    project: str
    # Only where the launcher chooses them.
    agent_dir: str | None = None
    session_dir: str | None = None


class Toolchain(Frozen):
    pi: PiExecutable | None
    pi_asked_for: str | None = None
    on_path: tuple[PiExecutable, ...] = ()
    node: Program | None = None
    npm: Program | None = None
    siblings: tuple[Sibling, ...] = ()
    # The version manager that gives Pi its Node, and the file that makes it pick an unfit one.
    node_manager: str | None = None
    node_pin: Place | None = None
    invocation: Invocation | None = Field(default=None, exclude=True)
    # Clauses: how the launcher failed, or why the doctor cannot start Pi as it does.
    launcher_failure: str | None = None
    launcher_unfollowed: str | None = None
    # Names of variables: Pi starts only without the first, and the stage cannot try the second.
    broken_variables: tuple[str, ...] = ()
    untried_variables: tuple[str, ...] = ()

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

    @property
    def command(self) -> list[str]:
        """The words that start this Pi on a stage, ahead of its flags."""
        assert self.pi
        return list(self.invocation.command) if self.invocation else [self.pi.path]

    @property
    def reason_not_to_run(self) -> str | None:
        pi = self.pi
        if not pi:
            return "no Pi was found"
        if pi.is_oh_my_pi:
            return "the host is oh-my-pi"
        if not at_least(pi.version, PI_FLOOR):
            return "this Pi is too old"
        if self.launcher_unfollowed:
            return "Pi cannot be started on the stage as its launcher starts it"
        if pi.kind == "node" and not self.node_fits:
            return "Pi has no Node that it can run on"
        if self.launcher_failure:
            return "Pi's launcher fails"
        if self.broken_variables:
            return "Pi cannot start in this environment"
        if pi.sets_own_folders:
            return f"the wrapper {pi.path} picks Pi's folders itself, so Pi would leave the stage"
        return None


def read_toolchain(
    pi: PiExecutable | None,
    asked_for: str | None,
    node: Program | None,
    invocation: Invocation | None = None,
) -> Toolchain:
    others = (path for name in ("pi", "omp") for path in on_path(name))
    search_path = os.get_exec_path(invocation.variables if invocation else None)
    if pi and pi.kind == "wrapper" and pi.interpreter:
        search_path.insert(0, os.path.dirname(pi.interpreter))
    return Toolchain(
        pi=pi,
        pi_asked_for=asked_for,
        on_path=tuple(pi if pi and path == pi.path else describe(path) for path in others),
        node=node,
        npm=_npm(os.pathsep.join(search_path)),
        siblings=_siblings(pi.package_dir) if pi and pi.package_dir and pi.kind != "binary" else (),
        invocation=invocation,
    )


def node_name(pi: PiExecutable | None) -> str:
    return (pi and pi.interpreter) or "node"


def node_time_limit(seconds: float) -> float:
    """However short the limit for Pi, a busy machine must not make Node look absent."""
    return max(seconds / 3, 3.0)


def node_at(path: str | None, seconds: float) -> Program | None:
    if path is None:
        return None
    path = os.path.abspath(path)
    printed = output_of([path, "--version"], node_time_limit(seconds), env=quiet_node())
    version = re.search(r"(?m)^v(\d+\.\d+\.\d+\S*)", printed)
    return Program(path=path, version=version[1] if version else None)


def is_node_shim(path: str) -> bool:
    """A version manager's shim picks its Node by home and folder, so the stage cannot use it."""
    real = Path(path).resolve()
    if real.stem not in ("node", "nodejs") or real.parent.name == "shims":
        return True
    return head_of(path).startswith("#!")


def _npm(search_path: str) -> Program | None:
    path = find_program("npm", search_path)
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
