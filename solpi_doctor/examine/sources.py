"""Reading the installed packages' files. Nothing is run."""

from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.sources import Sources


def read_sources(facts: InstallFacts) -> Sources:
    return Sources()
