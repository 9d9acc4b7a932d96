"""Damaged and misplaced packages. test_packages.py has the faults that need Pi as a witness."""

from tests.compat.faults import UNVERIFIED, fault
from tests.support.install import SOUND_PI, extension
from tests.support.packages import committed, from_git

ONE_PI = (SOUND_PI,)
DAMAGED = "EXPORT_MISSING"
WRONG_PATH = "PACKAGE_PATH_WRONG"


def runtime_paths(install):
    """A file that the stand-in and SoL-Pi both have, and need only once they pack."""
    (file,) = install.solpi.rglob("runtime-paths.ts")
    return file


@fault(DAMAGED, names="checkout -- ", only=ONE_PI)
def one_of_solpis_files_is_empty(install):
    committed(install.solpi)
    runtime_paths(install).write_text("")


@fault(DAMAGED, names="runtime-paths.ts", only=ONE_PI)
def one_of_solpis_exports_was_renamed(install):
    committed(install.solpi)
    file = runtime_paths(install)
    file.write_text(file.read_text().replace("export function ", "export function renamed"))


@fault(WRONG_PATH, UNVERIFIED, names="is below the package's root", only=ONE_PI)
def package_path_one_level_too_deep(install):
    install.settings(packages=[str(install.solpi / "src")])


@fault(WRONG_PATH, UNVERIFIED, names="is above the package's root", only=ONE_PI)
def package_path_one_level_too_high(install):
    install.settings(packages=[str(install.solpi.parent)])


@fault("EXTENSION_LOAD_FAILED", UNVERIFIED, names="not installed: left-pad", only=ONE_PI)
def git_package_without_its_dependencies(install):
    files = {name: 'import "left-pad";\n' + extension("") for name in ("a.ts", "b.ts")}
    from_git(install, files, dependencies={"left-pad": "1"}, pi={"extensions": list(files)})
