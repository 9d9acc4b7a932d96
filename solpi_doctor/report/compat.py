"""The report of `compat`."""

from collections.abc import Collection
from typing import Literal, Self

from packaging.version import InvalidVersion, Version
from pydantic import computed_field

from solpi_doctor.install.shipment import Route
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen


class PackageOnHost(Frozen):
    """One package, or one loose extension, on one Pi. Null is unknown."""

    name: str
    path: str
    version: str | None = None
    is_candidate: bool = False
    ok: bool | None
    # It loads, and gets through `session_start`.
    loads: bool | None
    # This Pi has all that the package imports from it.
    imports: bool | None
    # Also true where none is declared. It does not count towards `ok`.
    peer_range: bool | None
    # For SoL-Pi: whether each enabled mechanism passed its trials.
    trials: dict[str, bool | None]
    finding_ids: tuple[str, ...] = ()


class CompatHost(Frozen):
    """One Pi. `label` tells it from the others, and `path` is null for one that was fetched."""

    asked: str
    label: str
    version: str | None = None
    path: str | None = None
    ok: bool = False
    # Null when it could not be had or run.
    starts: bool | None = None
    # Every package got an answer.
    complete: bool = False
    # What the last start on this Pi did not try.
    not_tried: tuple[str, ...] = ()
    packages: tuple[PackageOnHost, ...] = ()
    finding_ids: tuple[str, ...] = ()
    # For a Pi other than the user's own: the commands that move to it, if any can.
    switch: tuple[str, ...] = ()


class CompatReport(Report):
    command: Literal["compat"] = "compat"
    hosts: tuple[CompatHost, ...]
    candidate: str | None = None
    # Which of the candidate's files were tried.
    tried_as: Route | None = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def newest_ok(self) -> str | None:
        """The label of the newest Pi on which everything works."""
        sound = [host for host in self.hosts if host.ok]
        return max(sound, key=_age).label if sound else None

    def is_complete(self) -> bool:
        """A Pi that an error rules out needs no further answer."""
        return all(host.complete or self._fails(host) for host in self.hosts)

    def judged(self, *, strict: bool = False, ignore: Collection[str] = ()) -> Self:
        report = super().judged(strict=strict, ignore=ignore)
        hosts = (host.but(ok=host.complete and not report._fails(host)) for host in report.hosts)
        return report.but(hosts=tuple(hosts))

    def _fails(self, host: CompatHost) -> bool:
        return any(self.fails_on(found) for found in self.findings if found.id in host.finding_ids)


def _age(host: CompatHost) -> tuple[Version, bool]:
    release, _, prerelease = (host.version or "0").partition("-")
    try:
        return Version(release), not prerelease
    except InvalidVersion:
        return Version("0"), False
