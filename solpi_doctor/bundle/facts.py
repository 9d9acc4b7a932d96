"""The facts that a bundle carries, in today's internal shape."""

from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.solpi.activity.session_facts import SessionFacts
from solpi_doctor.solpi.archive.facts import ArchiveFacts
from solpi_doctor.system.model import Frozen


class BundleFacts(Frozen):
    install: InstallFacts
    session: SessionFacts
    archive: ArchiveFacts


class StoredBundle(BundleFacts):
    """`format_version` is the one that it was written in, which says what it cannot know."""

    format_version: int
    doctor_version: str = ""
    created: str = ""
