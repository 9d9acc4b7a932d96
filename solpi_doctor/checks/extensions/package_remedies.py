"""The commands that update, pin, install, build or restore one installed package."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.catalogue.finding import Remedy, run_this
from solpi_doctor.checks.common.from_changes import package_command
from solpi_doctor.checks.common.naming import is_candidates
from solpi_doctor.checks.common.references import culprit_of, package_culprit
from solpi_doctor.checks.common.remedies import at_once, turn_off, update_package
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import Run
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.source.facts import PackageCode
from solpi_doctor.system.text import printable

# As Pi installs: it provides the peers itself.
_NO_PEERS = "--legacy-peer-deps"


@dataclass(frozen=True)
class Installed:
    """A package, or a loose extension, with all that the facts say about it."""

    facts: InstallFacts
    code: PackageCode

    @cached_property
    def package(self) -> Package | None:
        listed = (
            package for package in self.facts.inventory.packages if package.state == "installed"
        )
        return next((package for package in listed if package.path == self.code.directory), None)

    @cached_property
    def extensions(self) -> list[Extension]:
        sources = self.facts.sources
        loading = self.facts.inventory.loading
        return [extension for extension in loading if sources.code_of(extension) is self.code]

    @cached_property
    def culprit(self) -> Culprit:
        path = self.extensions[0].path if self.extensions else self.code.directory
        if self.package is None:
            return culprit_of(self.facts, path)
        return package_culprit(self.facts, self.package, path)

    @property
    def name(self) -> str:
        return printable(self.culprit.name)

    @property
    def folder(self) -> str:
        code = self.code
        return os.path.dirname(code.directory) if code.is_loose_file else code.directory

    def short(self, path: str) -> str:
        """A file's path from the package's folder."""
        for entry in self.extensions:
            if entry.real_path == path:
                path = entry.path
        return printable(path.removeprefix(self.folder + os.sep))


def update(installed: Installed, lead: str = "Update it") -> Remedy:
    package = installed.package
    checkout = installed.folder if package and package.commit else None
    advice = f"{lead}, or correct its code in {printable(installed.code.directory)}."
    return update_package(installed.facts, package, checkout, lead) or Remedy(text=advice)


def pin_older(installed: Installed) -> Remedy:
    package = installed.package
    if not (package and package.kind == "npm" and package.version) or package.scope == "temporary":
        return Remedy(text=f"Or go back to an older release of {installed.name}.")
    older = f"{parse_source(package.source, '').identity}@<{package.version}"
    return run_this(
        "Or pin an older release. The first command shows what each asks for, and the second "
        "goes one back:",
        Run(("npm", "view", older, "version", "peerDependencies", "engines")),
        package_command(installed.facts, "install", f"npm:{older}", package.scope),
    )


def install_dependencies(installed: Installed, undeclared: list[str]) -> Remedy:
    code, package = installed.code, installed.package
    store = npm_store(installed)
    words = ["npm", "install", "--prefix", store or installed.folder]
    if store:
        words.append(_NO_PEERS)
    elif package and package.kind == "git" and code.absent_dependencies:
        words += ["--omit=dev", _NO_PEERS]
    text = "Install its dependencies:"
    if undeclared:
        text = 'That is not among its "dependencies". Check that the name is right, then run:'
    return run_this(text, Run((*words, *undeclared)))


def build(installed: Installed) -> Remedy | None:
    """None when it has no build script, or came from npm, which holds no sources to build."""
    if not installed.code.has_build_script or npm_store(installed):
        return None
    prefix = ("--prefix", installed.folder)
    install = Run(("npm", "install", *prefix, "--include=dev"))
    return run_this("Build it:", install, Run(("npm", "run", "build", *prefix)))


def restore(installed: Installed, file: str | None = None) -> Remedy:
    package, git = installed.package, ("git", "-C", installed.folder)
    if store := npm_store(installed):
        text = "Install Pi's npm packages afresh, at the versions that they have:"
        return run_this(text, Run(("npm", "ci", "--prefix", store, _NO_PEERS)))
    if package and package.commit and file:
        text = "Restore the file, which discards any edit to it:"
        return run_this(text, Run((*git, "checkout", "--", file)))
    if package and package.commit:
        return run_this("See what the checkout has lost:", Run((*git, "status", "--short")))
    return Remedy(text=f"Correct or restore {printable(file or installed.code.directory)}.")


def do_without(facts: InstallFacts, paths: Sequence[str]) -> list[Remedy]:
    """Empty for a candidate, which is not installed."""
    if any(is_candidates(facts, path) for path in paths):
        return []
    lead = "To start Pi without it"
    return [at_once([turn_off(facts, path, lead) for path in paths], lead)]


def npm_store(installed: Installed) -> str | None:
    """The folder that Pi installed this npm package into."""
    package = installed.package
    if package is None or package.kind != "npm":
        return None
    store = PurePath(installed.facts.locations.base(package.scope), "npm")
    return str(store) if PurePath(package.path).is_relative_to(store) else None
