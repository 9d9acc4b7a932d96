"""How findings name an extension, and the place that makes it load."""

from solpi_doctor.catalogue.finding import Location
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.install.changes import InstallCheckout
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import package_of
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import printable


def located(place: Place | None) -> Location | None:
    return Location(path=place.path, line=place.line, column=place.column) if place else None


def spelled(place: Place) -> str:
    return printable(f"{place.path}:{place.line}" if place.line else place.path)


def name_of(facts: InstallFacts, path: str) -> str:
    """A package by its name, with the file if it has several. A loose file by its path."""
    if package_at(facts, path) is None:
        return printable(path)
    named = culprit_of(facts, path)
    return printable(f"{named.name} ({named.entry})" if named.entry else named.name)


def source_of(facts: InstallFacts, path: str) -> Location:
    """The line that makes Pi load this extension, or else its file."""
    extension = facts.inventory.find(path)
    return located(extension.listed_at if extension else None) or Location(path=path)


def why_earlier(first: Extension | None, second: Extension | None) -> str:
    if not first or not second:
        return "it loads first"
    if first.origin == "flag":
        return "an extension given with -e loads first"
    if first.origin != "package" and second.origin == "package":
        return "a loose extension loads before every package, whatever the order of the list"
    if first.scope != second.scope:
        return "a project's extensions load before the user's"
    return 'it comes earlier in "packages"' if first.origin == "package" else "it loads first"


def package_at(facts: InstallFacts, path: str) -> Package | None:
    extension = facts.inventory.find(path)
    return package_of(extension, facts.inventory) if extension else None


def candidate_folders(facts: InstallFacts) -> set[str]:
    """The checkouts that are installed only for this run."""
    return {change.folder for change in facts.assumed if isinstance(change, InstallCheckout)}


def is_candidates(facts: InstallFacts, path: str) -> bool:
    return any(is_within(path, folder) for folder in candidate_folders(facts))


def extensions_of(facts: InstallFacts, package: Package) -> list[Extension]:
    inventory = facts.inventory
    return [found for found in inventory.extensions if package_of(found, inventory) == package]
