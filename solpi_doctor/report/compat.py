"""The report of `compat`."""

from collections.abc import Collection
from typing import Literal, Self

from packaging.version import InvalidVersion, Version
from pydantic import computed_field

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.install.calls import CallOutcome
from solpi_doctor.install.shipment import Route
from solpi_doctor.pi.changelog import ChangelogEntry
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
    # One of its handlers threw.
    throws: bool = False
    # For SoL-Pi: whether each enabled mechanism passed its trials.
    trials: dict[str, bool | None]
    finding_ids: tuple[str, ...] = ()


class ChangeOfPi(ChangelogEntry):
    """The entry of Pi's changelog that names the same thing as a new finding."""

    finding_id: str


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
    # The model that it would use, and the providers that it has a login for. Null is unknown.
    model: str | None = None
    logins: tuple[str, ...] | None = None
    # Whether it has no fault to find with Pi's settings.
    settings_ok: bool | None = None
    # For a candidate: its author's calls, and the providers' formats in which it was tried.
    calls: tuple[CallOutcome, ...] = ()
    formats: tuple[str, ...] = ()
    # The ids of the findings that differ from those on the installed Pi. Null with no such Pi.
    new: tuple[str, ...] | None = None
    fixed: tuple[str, ...] | None = None
    changes: tuple[ChangeOfPi, ...] = ()


class CompatReport(Report):
    command: Literal["compat"] = "compat"
    hosts: tuple[CompatHost, ...]
    # The installed Pi. Unless it is also among `hosts`, it does not count towards the verdict.
    today: CompatHost | None = None
    # Its findings that no Pi of `hosts` has.
    only_today: tuple[Finding, ...] = ()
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
        only_today = Report(command="", findings=self.only_today).judged(ignore=ignore).findings
        report = report.but(hosts=tuple(hosts), only_today=only_today)
        today = self.today
        return report.but(today=today and today.but(ok=today.complete and not report._fails(today)))

    def _fails(self, host: CompatHost) -> bool:
        findings = (*self.findings, *self.only_today)
        return any(self.fails_on(found) for found in findings if found.id in host.finding_ids)


def _age(host: CompatHost) -> tuple[Version, bool]:
    release, _, prerelease = (host.version or "0").partition("-")
    try:
        return Version(release), not prerelease
    except InvalidVersion:
        return Version("0"), False
