"""What the files of the installed packages say about whether they fit this Pi."""

from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.misplaced import Misplaced
from solpi_doctor.pi.source.facts import PackageCode
from solpi_doctor.pi.strays import Stray
from solpi_doctor.system.model import Frozen


class Sources(Frozen):
    # One for each package or loose extension that would load. None when they were not read.
    packages: tuple[PackageCode, ...] | None = None
    misplaced: tuple[Misplaced, ...] = ()
    strays: tuple[Stray, ...] = ()

    def code_of(self, extension: Extension) -> PackageCode | None:
        for code in self.packages or ():
            if extension.real_path in code.entry_points or extension.path == code.directory:
                return code
        return None
