"""`doctor --from FOLDER`: the installs of many bundles, grouped by cause."""

import os
from collections.abc import Iterable, Sequence

from solpi_doctor.bundle.facts import StoredBundle
from solpi_doctor.bundle.reading import NoBundleError, read_bundle
from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.archive import BUNDLE_UNREADABLE
from solpi_doctor.checks.common.portable_names import owner_version
from solpi_doctor.checks.diagnosis import run_checks
from solpi_doctor.comparing.shared_causes import Sighting, shared_causes, sighting
from solpi_doctor.report.many_bundles import BundleEntry, ManyBundlesReport
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute

__all__ = ["many_bundles"]


def many_bundles(paths: Sequence[str], *, with_solpi: bool | None = None) -> ManyBundlesReport:
    """Each path is a bundle or a folder of them. Raises UsageError if none can be read."""
    entries: list[BundleEntry] = []
    sightings: list[Sighting] = []
    unread: list[Finding] = []
    for name, path in _named(_files(paths)).items():
        try:
            bundle = read_bundle(path, with_solpi)
        except UsageError as error:
            entries.append(BundleEntry(name=name, path=path, problem=str(error)))
            unread.append(_unreadable(name, error, was_named=path in paths))
            continue
        diagnosis = run_checks(bundle.install)
        entries.append(_entry(name, path, bundle).but(not_tried=diagnosis.not_tried))
        sightings += (sighting(name, bundle.install, finding) for finding in diagnosis.findings)
    if len(unread) == len(entries):
        why = unread[0].message if unread else f"There is no file in {', '.join(paths)}."
        raise UsageError(f"No bundle could be read. {why}")
    shared = shared_causes(sightings)
    return ManyBundlesReport(
        findings=(*(finding for finding, _ in shared), *unread),
        causes=tuple(cause for _, cause in shared),
        bundles=tuple(entries),
    )


def _files(paths: Iterable[str]) -> list[str]:
    """A file that is named twice, or by a link, is still one machine."""
    by_real_path: dict[str, str] = {}
    for path in paths:
        for file in _files_at(path):
            by_real_path.setdefault(os.path.realpath(absolute(file)), file)
    return list(by_real_path.values())


def _files_at(path: str) -> list[str]:
    try:
        names = os.listdir(absolute(path))
    except OSError:
        # Reading it as a bundle says what is wrong with it.
        return [path]
    return [os.path.join(path, name) for name in sorted(names) if not name.startswith(".")]


def _named(files: Sequence[str]) -> dict[str, str]:
    """By the file's own name, where that tells them all apart."""
    by_name = {os.path.basename(file): file for file in files}
    return by_name if len(by_name) == len(files) else {file: file for file in files}


def _unreadable(name: str, error: UsageError, *, was_named: bool) -> Finding:
    if isinstance(error, NoBundleError) and not was_named:
        fix = "Move it out of the folder, or name what it holds with another --from."
        return BUNDLE_UNREADABLE.finding(name, str(error), fix, severity="warning")
    return BUNDLE_UNREADABLE.finding(name, str(error))


def _entry(name: str, path: str, bundle: StoredBundle) -> BundleEntry:
    install, solpi = bundle.install, bundle.install.solpi
    return BundleEntry(
        name=name,
        path=path,
        created=bundle.created,
        pi_version=install.toolchain.pi_version,
        solpi_version=owner_version(install, solpi.extension.path) if solpi else None,
    )
