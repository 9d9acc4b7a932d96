"""A finding's cause in terms that hold across machines: no path of its own, and no version."""

from typing import NamedTuple

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.portable_names import owner_name, owner_version
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.install.facts import InstallFacts


class Cause(NamedTuple):
    code: str
    blamed: tuple[str, ...]
    about: str


def causes_of(facts: InstallFacts, finding: Finding) -> frozenset[Cause]:
    """One for each thing that the finding is about, such as `edit` and `write`."""
    blamed = tuple(culprit.name for culprit in culprits_of(facts, finding))
    return frozenset(
        Cause(finding.code, blamed, _portable(facts, part)) for part in _about(facts, finding)
    )


def culprits_of(facts: InstallFacts, finding: Finding) -> tuple[Culprit, ...]:
    """Those that it blames, or else the extension or the package that is its subject."""
    paths = [culprit.path for culprit in finding.culprits]
    if not paths and finding.subject in _extensions_and_packages(facts):
        paths = [finding.subject]
    by_name = {owner_name(facts, path): path for path in paths}
    return tuple(
        culprit_of(facts, path).but(name=name, entry=None, version=owner_version(facts, path))
        for name, path in sorted(by_name.items())
    )


def _about(facts: InstallFacts, finding: Finding) -> list[str]:
    about = finding.about
    return [about] if about in _extensions_and_packages(facts) else about.split(", ")


def _portable(facts: InstallFacts, about: str) -> str:
    if about in _extensions_and_packages(facts):
        return owner_name(facts, about)
    folders = {facts.locations.agent_dir: "<agent>", facts.locations.project: "<project>"}
    for folder in sorted(folders, key=len, reverse=True):
        if about.startswith((f"{folder}/", f"{folder}\\")):
            return folders[folder] + about.removeprefix(folder).replace("\\", "/")
    return about


def _extensions_and_packages(facts: InstallFacts) -> set[str]:
    """Each way in which a finding can spell one."""
    spellings: set[str] = set()
    for extension in facts.inventory.extensions:
        spellings |= {extension.path, extension.real_path}
    for package in facts.inventory.packages:
        spellings |= {package.path, package.source}
    return spellings
