"""The ways in which Pi is installed, each told by where it puts Pi, and their commands."""

import re
from pathlib import PurePath
from typing import NamedTuple

from solpi_doctor.pi.actions import Action, InShell, from_template
from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.versions import PI_PACKAGE

RUN_INSTALLER = InShell("run_installer", ("https://pi.dev/install",))
RELEASES_PAGE = "https://github.com/earendil-works/pi/releases"


class InstallMethod(NamedTuple):
    """The commands are templates of `package`, `version` and `folder`, the pattern's group."""

    # Found in the path of Pi's package.
    pattern: str
    install: tuple[str, ...]
    uninstall: tuple[str, ...] = ()
    # Only where uninstalling and installing is not the way.
    reinstall: tuple[str | Action, ...] = ()


_NPM = InstallMethod("", ("npm install -g {package}@{version}",), ("npm uninstall -g {package}",))
_DOWNLOADED = InstallMethod("", ())
INSTALLER = InstallMethod(
    r"/install/releases/[^/]+/node_modules/", ("pi update",), reinstall=(RUN_INSTALLER,)
)
VOLTA = InstallMethod(
    r"/tools/image/packages/",
    ("volta install {package}@{version}",),
    ("volta uninstall {package}",),
)
_METHODS = (
    INSTALLER,
    VOLTA,
    InstallMethod(
        r"/installs/npm-[^/]+/",
        ("mise use -g npm:{package}@{version}",),
        ("mise unuse -g npm:{package}",),
    ),
    InstallMethod(r"/mise/installs/pi/", ("mise use -g pi@{version}",), ("mise unuse -g pi",)),
    InstallMethod(r"/installs/nodejs/", (*_NPM.install, "asdf reshim nodejs"), _NPM.uninstall),
    InstallMethod(
        r"/pnpm/(?:global|store)/|/global/[^/]+/\.pnpm/",
        ("pnpm add -g {package}@{version}",),
        ("pnpm remove -g {package}",),
    ),
    InstallMethod(
        r"/install/global/node_modules/",
        ("bun add -g {package}@{version}",),
        ("bun remove -g {package}",),
    ),
    InstallMethod(
        r"(?i)/yarn/(?:data/)?global/",
        ("yarn global add {package}@{version}",),
        ("yarn global remove {package}",),
    ),
    InstallMethod(r"^/nix/store/", ("nix profile upgrade pi",)),
    InstallMethod(
        r"/Cellar/(?!node[/@])(?P<folder>[^/]+)/",
        ("brew upgrade {folder}",),
        reinstall=("brew reinstall {folder}",),
    ),
    InstallMethod(
        r"^(?P<folder>.+)/node_modules/\.pnpm/",
        ("pnpm --dir {folder} add {package}@{version}",),
        ("pnpm --dir {folder} remove {package}",),
    ),
)
_IN_A_PROJECT = InstallMethod(
    r"^(?P<folder>.+?)/node_modules/",
    ("npm install --prefix {folder} {package}@{version}",),
    ("npm uninstall --prefix {folder} {package}",),
)


def method_of(pi: PiExecutable | None) -> InstallMethod:
    for method in _METHODS:
        if re.search(method.pattern, _package_path(pi)):
            return method
    if pi and pi.is_dependency:
        return _IN_A_PROJECT
    return _DOWNLOADED if pi and pi.kind == "binary" else _NPM


def upgrade_commands(pi: PiExecutable | None, version: str) -> tuple[Action, ...]:
    method = method_of(pi)
    commands = _filled(method.install, pi, PI_PACKAGE, version)
    if pi and pi.is_retired:
        return (*_filled(method.uninstall, pi, pi.package or PI_PACKAGE, version), *commands)
    return commands


def reinstall_commands(pi: PiExecutable) -> tuple[Action, ...]:
    """The same version where the method allows, since a later one can bring other faults."""
    method = method_of(pi)
    templates = method.reinstall or (*method.uninstall, *method.install)
    return _filled(templates, pi, pi.package or PI_PACKAGE, pi.version or "latest")


def _package_path(pi: PiExecutable | None) -> str:
    return PurePath(pi.package_dir).as_posix() + "/" if pi and pi.package_dir else ""


def _filled(
    templates: tuple[str | Action, ...], pi: PiExecutable | None, package: str, version: str
) -> tuple[Action, ...]:
    match = re.search(method_of(pi).pattern, _package_path(pi))
    folder = match.groupdict().get("folder", "") if match else ""
    words = {"package": package, "version": version, "folder": folder}
    return tuple(
        from_template(step, **words) if isinstance(step, str) else step for step in templates
    )
