"""An install as it would be with a checkout in it."""

import os
from typing import Literal

from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.install.changes import Change, InstallCheckout, RemovePackage
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, apply
from solpi_doctor.install.turning_off import turning_off
from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.source.candidate import Candidate, read_candidate
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute

InstallScope = Literal["user", "project"]


def candidate_at(directory: str, files: InstallFiles) -> Candidate:
    directory, pi = absolute(directory), files.host.pi
    if not os.path.exists(directory):
        raise UsageError(f"There is no checkout at {directory}. Clone or unpack the package first.")
    entry_points = package_entry_points(directory)
    return read_candidate(directory, pi.package_dir if pi else None, entry_points)


def is_solpi_checkout(candidate: Candidate, facts: InstallFacts) -> bool:
    return any(copy.extension.real_path in candidate.entry_points for copy in facts.copies)


def with_candidate(files: InstallFiles, candidate: Candidate, scope: InstallScope) -> InstallFiles:
    settings = files.setup.locations.settings_path(scope)
    return changed(files, InstallCheckout(file=settings, folder=candidate.directory))


def without_solpi(files: InstallFiles) -> InstallFiles:
    """One copy at a time, since taking a project's away can uncover the user's."""
    while copy := files.facts.solpi:
        extension, locations = copy.extension, files.setup.locations
        change = turning_off(extension, files.facts.inventory, locations)
        if extension.package:
            settings = locations.settings_path(extension.scope)
            change = RemovePackage(file=settings, package=extension.package)
        before, files = files, changed(files, change)
        if files.facts.loading_copies == before.facts.loading_copies:
            break
    return files


def changed(files: InstallFiles, change: Change) -> InstallFiles:
    """A file that cannot take the change is broken, stays as it is, and has its own finding."""
    try:
        return read_install(apply(files.setup, [change]), files.facts.toolchain)
    except ChangeError:
        return files
