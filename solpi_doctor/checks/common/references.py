"""The reference to each extension of an install, and to each of its packages."""

from collections import Counter
from pathlib import PureWindowsPath

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import entry_in, package_of
from solpi_doctor.pi.inventory import Inventory, Package
from solpi_doctor.pi.package_spec import parse_source


def culprit_of(facts: InstallFacts, path: str) -> Culprit:
    extension = facts.inventory.find(path)
    if extension is None:
        return Culprit(name=loose_name(path), path=path, aliases=_file_aliases(path))
    return _References(facts.inventory).of_file(extension.path).but(path=path)


def package_culprit(facts: InstallFacts, package: Package, path: str) -> Culprit:
    """For a fault of the package as a whole, which each of its files answers for."""
    references = _References(facts.inventory)
    whole = references.of_package(package)
    files = (references.of_file(file) for file, own in references.files.items() if own == package)
    aliases = (*whole.aliases, *(spelling for file in files for spelling in file.spellings))
    return whole.but(path=path, aliases=tuple(dict.fromkeys(aliases)))


def references_in(facts: InstallFacts) -> tuple[Culprit, ...]:
    """All that the user can name, whether or not it loads."""
    references = _References(facts.inventory)
    packages = map(references.of_package, facts.inventory.packages)
    return (*map(references.of_file, references.files), *packages)


def bare_name(package: Package) -> str:
    if package.kind == "npm":
        return parse_source(package.source, "").identity
    is_local = package.kind == "local"
    return loose_name(package.path) if is_local else PureWindowsPath(package.path).name


def loose_name(path: str) -> str:
    # It takes either slash, and a bundle can come from any system.
    file = PureWindowsPath(path)
    if not file.suffix or file.stem not in ("index", "main"):
        return file.name
    folders = (folder.name for folder in file.parents if folder.name not in ("src", "dist"))
    return next(folders, "") or file.name


class _References:
    """Each has the shortest name that no other has."""

    def __init__(self, inventory: Inventory) -> None:
        self.files = {found.path: package_of(found, inventory) for found in inventory.extensions}
        by_folder = {package.path: package for package in inventory.packages}
        self._short_names = Counter(map(bare_name, by_folder.values()))
        self._sources = Counter(package.source for package in by_folder.values())
        self._loose_names = Counter(loose_name(path) for path, own in self.files.items() if not own)
        self._sizes = Counter(own.path for own in self.files.values() if own)

    def of_file(self, path: str) -> Culprit:
        package = self.files[path]
        if package is None:
            name = loose_name(path) if self._loose_names[loose_name(path)] == 1 else path
            return Culprit(name=name, path=path, aliases=_file_aliases(path))
        whole = self.of_package(package)
        return whole.but(
            path=path,
            entry=entry_in(package.path, path) if self._sizes[package.path] > 1 else None,
            aliases=(*whole.aliases, *_file_aliases(path)),
        )

    def of_package(self, package: Package) -> Culprit:
        name = short = bare_name(package)
        if self._short_names[short] > 1:
            name = package.path if self._sources[package.source] > 1 else package.source
        aliases = (short, short.rpartition("/")[2], package.source, package.path, package.name)
        return Culprit(
            name=name,
            path=package.path,
            version=package.release,
            aliases=tuple(filter(None, aliases)),
        )


def _file_aliases(path: str) -> tuple[str, ...]:
    file = PureWindowsPath(path)
    return loose_name(path), file.name, file.stem
