"""Names for packages and extensions that are the same on any machine, and in any version."""

from solpi_doctor.checks.common.references import loose_name
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import package_of
from solpi_doctor.pi.inventory import Package, release_label
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.solpi.copies import SolPiCopy

SOLPI = "SoL-Pi"


def portable_name(facts: InstallFacts, package: Package) -> str:
    if _solpi_in(facts, package):
        return SOLPI
    if package.kind == "local":
        return loose_name(package.path)
    return parse_source(package.source, "/").identity


def package_version(facts: InstallFacts, package: Package) -> str | None:
    copy = _solpi_in(facts, package)
    if copy:
        return release_label(copy.version, copy.commit)
    return package.release


def owner_name(facts: InstallFacts, path: str) -> str:
    """The package that brings this extension, or else the extension itself."""
    if facts.is_solpi(path):
        return SOLPI
    package = _package_at(facts, path)
    return portable_name(facts, package) if package else loose_name(path)


def owner_version(facts: InstallFacts, path: str) -> str | None:
    for copy in facts.copies:
        if path in (copy.extension.path, copy.extension.real_path):
            return release_label(copy.version, copy.commit)
    package = _package_at(facts, path)
    return package_version(facts, package) if package else None


def _package_at(facts: InstallFacts, path: str) -> Package | None:
    if extension := facts.inventory.find(path):
        return package_of(extension, facts.inventory)
    packages = facts.inventory.packages
    return next((package for package in packages if path in (package.path, package.source)), None)


def _solpi_in(facts: InstallFacts, package: Package) -> SolPiCopy | None:
    for copy in facts.copies:
        if package_of(copy.extension, facts.inventory) == package:
            return copy
    return None
