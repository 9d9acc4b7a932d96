"""How findings name an extension, and the place that makes it load."""

from pathlib import PurePath

from solpi_doctor.catalogue.finding import Culprit, Location
from solpi_doctor.install.changes import InstallCheckout
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import entry_in, package_of
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.text import printable


def located(place: Place | None) -> Location | None:
    return Location(path=place.path, line=place.line, column=place.column) if place else None


def spelled(place: Place) -> str:
    return printable(f"{place.path}:{place.line}" if place.line else place.path)


def name_of(facts: InstallFacts, path: str) -> str:
    """A package by its name, with the file if it has several. A loose file by its path."""
    package = package_at(facts, path)
    if package is None:
        return printable(path)
    name = package_name(facts, package)
    if len(extensions_of(facts, package)) > 1:
        return printable(f"{name} ({entry_in(package.path, path)})")
    return printable(name)


def package_name(facts: InstallFacts, package: Package) -> str:
    """The short name, unless another package has it too."""
    name = bare_name(package)
    others = (other for other in facts.inventory.packages if other.path != package.path)
    return package.source if name in map(bare_name, others) else name


def culprit_of(facts: InstallFacts, path: str) -> Culprit:
    package = package_at(facts, path)
    if package is None:
        return Culprit(name=loose_name(path), path=path)
    return Culprit(name=package_name(facts, package), path=path, version=package.release)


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


def extensions_of(facts: InstallFacts, package: Package) -> list[Extension]:
    inventory = facts.inventory
    return [found for found in inventory.extensions if package_of(found, inventory) == package]


def bare_name(package: Package) -> str:
    if package.kind == "npm":
        return parse_source(package.source, "").identity
    return loose_name(package.path) if package.kind == "local" else PurePath(package.path).name


def loose_name(path: str) -> str:
    file = PurePath(path)
    if file.stem not in ("index", "main"):
        return file.name
    folders = (folder.name for folder in file.parents if folder.name not in ("src", "dist"))
    return next(folders) or file.name
