"""An install as it would be with a checkout in it."""

import os
from typing import Literal

from solpi_doctor.examine.paper import OnPaper, on_paper
from solpi_doctor.install.changes import Change, InstallCheckout, RemovePackage
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, apply
from solpi_doctor.install.turning_off import turning_off
from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.source.candidate import Candidate, read_candidate
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute

InstallScope = Literal["user", "project"]


def candidate_at(directory: str, paper: OnPaper) -> Candidate:
    directory, pi = absolute(directory), paper.host.pi
    if not os.path.exists(directory):
        raise UsageError(f"There is no checkout at {directory}. Clone or unpack the package first.")
    entry_points = package_entry_points(directory)
    return read_candidate(directory, pi.package_dir if pi else None, entry_points)


def is_solpi_checkout(candidate: Candidate, facts: InstallFacts) -> bool:
    return any(copy.extension.real_path in candidate.entry_points for copy in facts.copies)


def with_candidate(paper: OnPaper, candidate: Candidate, scope: InstallScope) -> OnPaper:
    settings = paper.setup.locations.settings_path(scope)
    return changed(paper, InstallCheckout(file=settings, folder=candidate.directory))


def without_solpi(paper: OnPaper) -> OnPaper:
    """One copy at a time, since taking a project's away can uncover the user's."""
    while copy := paper.facts.solpi:
        extension, locations = copy.extension, paper.setup.locations
        change = turning_off(extension, paper.facts.inventory, locations)
        if extension.package:
            settings = locations.settings_path(extension.scope)
            change = RemovePackage(file=settings, package=extension.package)
        before, paper = paper, changed(paper, change)
        if paper.facts.loading_copies == before.facts.loading_copies:
            break
    return paper


def changed(paper: OnPaper, change: Change) -> OnPaper:
    """A file that cannot take the change is broken, stays as it is, and has its own finding."""
    try:
        return on_paper(apply(paper.setup, [change]), paper.facts.toolchain)
    except ChangeError:
        return paper
