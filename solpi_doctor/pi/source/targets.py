"""Where the imports of one package lead, and which of them lead nowhere."""

import os
from functools import cache

from solpi_doctor.pi.manifest import value_at
from solpi_doctor.pi.source import resolution
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.facts import FaultKind


class Targets:
    def __init__(self, api: ExtensionApi, manifest: object) -> None:
        self.api = api
        self._manifest = manifest
        # A package makes thousands of imports of a few hundred files in a few folders.
        self._file_at = cache(self._real_file_at)
        self._real_folder = cache(os.path.realpath)
        self._find_package = cache(resolution.find_package)

    def file(self, specifier: str, importer: str) -> str | None:
        """The real file. None for a package, and for a path that names no file."""
        if not resolution.is_path(specifier):
            return None
        return self._file_at(resolution.path_named(specifier, importer))

    def fault(self, specifier: str, importer: str) -> FaultKind | None:
        if resolution.is_path(specifier):
            return None if self.file(specifier, importer) else "unresolved"
        if resolution.is_built_in(specifier) or self._is_own(specifier):
            return None
        if self.api.is_pis(specifier):
            return "pi_module" if self.api.modules and specifier not in self.api.modules else None
        package = resolution.package_name_in(specifier)
        if not resolution.is_package_name(package):
            return "unresolved"
        return None if self._find_package(package, os.path.dirname(importer)) else "package"

    def _real_file_at(self, path: str) -> str | None:
        file = resolution.file_at(path)
        if file is None or os.path.islink(file):
            return file and os.path.realpath(file)
        folder, name = os.path.split(file)
        return os.path.join(self._real_folder(folder), name)

    def _is_own(self, specifier: str) -> bool:
        """A name that the manifest itself maps, or a URL. These are not followed."""
        if specifier.startswith("#"):
            return value_at(self._manifest, "imports") is not None
        if resolution.package_name_in(specifier) == value_at(self._manifest, "name"):
            return value_at(self._manifest, "exports") is not None
        return specifier.startswith("file:")
