"""An installed package's faults, at a fraction of the cost of parsing it.

The skim names the files that look wrong. Only they, and the way to them, are parsed, and only what
the parser confirms is a fault.
"""

from collections.abc import Collection, Sequence

from solpi_doctor.pi.manifest import manifest_file
from solpi_doctor.pi.source.declared import as_declared
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.facts import PackageCode, SourceFault
from solpi_doctor.pi.source.resolution import package_name_in
from solpi_doctor.pi.source.skim import Skim
from solpi_doctor.pi.source.targets import Targets


def read_installed(
    directory: str, api: ExtensionApi, entry_points: Sequence[str]
) -> tuple[PackageCode, Collection[str]]:
    """The package, and the files that its entry points seem to import."""
    manifest = manifest_file(directory)
    code = as_declared(directory, manifest, api, entry_points)
    targets = Targets(api, manifest.value)
    needed = {dependency.name for dependency in code.absent_dependencies}
    skim = Skim(code.entry_points, targets, needed)
    faults = (
        fault.but(excerpt=None, excerpt_column=None)
        for fault in _confirmed(code.entry_points, targets, skim)
        if _matters(fault, needed)
    )
    return code.but(source_files=len(skim.importers), faults=tuple(faults)), skim.importers.keys()


def _confirmed(entry_points: Sequence[str], targets: Targets, skim: Skim) -> list[SourceFault]:
    if not skim.suspects:
        return []
    from solpi_doctor.pi.source.faults import SourceWalk

    walk = SourceWalk(entry_points, targets, only=skim.files_to_parse())
    if not skim.suspects <= walk.reached:
        # An import on the way was only a type's, or text. Another way may lead there.
        walk = SourceWalk(entry_points, targets)
    return walk.faults


def _matters(fault: SourceFault, needed: Collection[str]) -> bool:
    if fault.kind == "package":
        # A package that is loaded late and that the manifest does not require is optional.
        return fault.breaks or package_name_in(fault.specifier) in needed
    return fault.kind != "pi_name" or fault.breaks
