"""What the files of an extension's checkout say about whether it will load. Nothing is run."""

from collections.abc import Sequence

from solpi_doctor.pi.manifest import manifest_file
from solpi_doctor.pi.source.declared import as_declared
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.facts import PackageCode
from solpi_doctor.pi.source.faults import SourceWalk
from solpi_doctor.pi.source.targets import Targets
from solpi_doctor.system.files import absolute

# A checkout that was read in full.
Candidate = PackageCode


def read_candidate(
    directory: str, pi_package_dir: str | None, entry_points: Sequence[str]
) -> Candidate:
    """Parses every file that the entry points lead to."""
    directory, api = absolute(directory), ExtensionApi(pi_package_dir)
    manifest = manifest_file(directory)
    code = as_declared(directory, manifest, api, entry_points)
    walk = SourceWalk(code.entry_points, Targets(api, manifest.value))
    walk.check_structure()
    return code.but(source_files=len(walk.files), faults=tuple(walk.faults))
