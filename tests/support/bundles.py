"""Bundles of built facts."""

from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.writing import write_bundle
from solpi_doctor.solpi.activity.session_facts import SessionFacts
from solpi_doctor.solpi.archive.facts import ArchiveFacts
from tests.support.paths import REPOSITORY

FORMAT_1 = REPOSITORY / "tests" / "fixtures" / "bundle-v1.json"


def bundled(path, install, **archive):
    path.parent.mkdir(parents=True, exist_ok=True)
    session = SessionFacts(locations=install.locations)
    write_bundle(
        BundleFacts(install=install, session=session, archive=ArchiveFacts(**archive)), path
    )
    return str(path)


def with_versions(install, **versions):
    packages = [
        package.but(version=versions.get(package.source.removeprefix("npm:")))
        for package in install.inventory.packages
    ]
    return install.but(inventory=install.inventory.but(packages=tuple(packages)))


def elsewhere(install):
    """The same install on a colleague's machine, in other folders."""
    text = install.model_dump_json().replace("/.pi/agent", "/profiles/work")
    return type(install).model_validate_json(text.replace("/home/user/project", "/srv/app"))
