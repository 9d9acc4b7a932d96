"""An install as it would be with a checkout in it."""

import os
from typing import Literal

from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.install.changes import Change, InstallCheckout, RemovePackage
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, apply
from solpi_doctor.install.turning_off import package_of, turning_off
from solpi_doctor.pi.entry_points import package_entry_points, real_file
from solpi_doctor.pi.inventory import Package
from solpi_doctor.pi.source.candidate import Candidate, read_candidate
from solpi_doctor.system.files import absolute

InstallScope = Literal["user", "project"]


def candidate_at(directory: str, files: InstallFiles) -> Candidate:
    directory, pi = absolute(directory), files.host.pi
    entry_points = package_entry_points(directory)
    return read_candidate(directory, pi.package_dir if pi else None, entry_points)


def is_solpi_checkout(candidate: Candidate, facts: InstallFacts) -> bool:
    return any(copy.extension.real_path in candidate.entry_points for copy in facts.copies)


def with_candidate(
    files: InstallFiles, candidate: Candidate, scope: InstallScope, checkout: str | None
) -> InstallFiles:
    """It takes the place of its checkout, or of another release of it, if that is installed."""
    locations, inventory = files.setup.locations, files.facts.inventory
    solpis = {package_of(copy.extension, inventory) for copy in files.facts.copies}

    def is_twin(package: Package) -> bool:
        is_namesake = candidate.name and package.name == candidate.name and package not in solpis
        is_same = checkout and os.path.realpath(package.path) == os.path.realpath(checkout)
        is_listed = package.scope != "temporary" and package.path != candidate.directory
        return is_listed and bool(is_namesake or is_same)

    install = InstallCheckout(file=locations.settings_path(scope), folder=candidate.directory)
    for twin in filter(is_twin, inventory.packages):
        if twin.scope == scope and not install.instead_of:
            install = install.but(instead_of=twin.source)
        else:
            settings = locations.settings_path(twin.scope)
            files = changed(files, RemovePackage(file=settings, package=twin.source))
    files = changed(files, install)
    if checkout and checkout != candidate.directory:
        # A checkout in a folder that Pi searches loads without being listed.
        originals = set(map(real_file, package_entry_points(checkout)))
        for extension in files.facts.inventory.loading:
            if extension.real_path in originals:
                files = changed(files, turning_off(extension, files.facts.inventory, locations))
    return files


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
