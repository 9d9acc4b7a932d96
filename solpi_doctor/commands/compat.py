"""`compat`: do my packages, or this checkout, work on these Pis?"""

import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from solpi_doctor.checks.common.references import references_in
from solpi_doctor.commands.selftest import with_all_mechanisms
from solpi_doctor.examine.candidate import candidate_at
from solpi_doctor.examine.compat_table import (
    Column,
    column_of,
    not_fetched,
    not_found,
    report_of,
)
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.fetching import LATEST, VERSION, Fetcher
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.npm import FetchError
from solpi_doctor.examine.other_pi import in_place_of_installed, on_pi, program_named, starts_of
from solpi_doctor.examine.reading import read
from solpi_doctor.examine.shipping.delivery import Delivery, deliver, scratch_npm
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.shipment import CheckoutRoute
from solpi_doctor.pi.changelog import breaking_entries
from solpi_doctor.pi.target import Target
from solpi_doctor.report.compat import CompatReport
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute, is_within

__all__ = ["compat"]


def compat(
    target: Target,
    pis: Sequence[str],
    *,
    candidate: str | None = None,
    cache: str | None = None,
    all_mechanisms: bool = False,
    allow_foreign_tools: bool = False,
    ships_by: CheckoutRoute | None = None,
    announce: Callable[[str], None] = lambda news: None,
) -> CompatReport:
    """Each of `pis` is a path, or a version that npm fetches, which `announce` is told first."""
    if target.static or not pis or not all(pis):
        raise UsageError("Name each Pi to start: a path, a version such as 1.11.0, or latest.")
    files = read_install(read(target))
    with ExitStack() as cleanup:
        delivery = None
        if candidate is not None:
            delivery = deliver(candidate, ships_by, files, cleanup, announce)
            tried = candidate_at(delivery.folder, files)
            files = in_place_of_installed(files, tried, delivery.checkout)
        folder = delivery.folder if delivery else None
        if files.facts.solpi and (all_mechanisms or _is_unconfigured_solpi(folder, files.facts)):
            files, _ = with_all_mechanisms(files)
        depth = Depth(has_long_day=bool(delivery), allow_foreign_tools=allow_foreign_tools)
        matrix = _Matrix(files, delivery, depth, _fetcher(files, cache, announce, cleanup))
        asked = dict.fromkeys(pis)
        today = matrix.today(next(filter(matrix.is_installed, asked), "installed"))
        columns = [
            today
            if today and one == today.host.asked and matrix.is_installed(one)
            else matrix.column(one, today)
            for one in asked
        ]
    report = report_of(columns, today)
    facts = delivery.retold(files.facts) if delivery else files.facts
    if delivery:
        report = report.but(candidate=delivery.shipment.name, tried_as=delivery.shipment.route)
    return report.but(examined=references_in(facts)).judged()


def _is_unconfigured_solpi(directory: str | None, facts: InstallFacts) -> bool:
    """As in preflight, such a checkout is judged on all four mechanisms."""
    is_solpi = directory and facts.solpi and is_within(facts.solpi.extension.path, directory)
    return bool(is_solpi) and facts.config_file is None


def _fetcher(
    files: InstallFiles, cache: str | None, announce: Callable[[str], None], cleanup: ExitStack
) -> Fetcher:
    npm = scratch_npm(files, cleanup)
    releases = Path(absolute(cache)) if cache else npm.scratch.root / "releases"
    try:
        os.makedirs(releases, exist_ok=True)
    except OSError as error:
        raise UsageError(f"--cache {releases} cannot be a folder: {error.strerror}.") from None
    return Fetcher(npm, releases, announce)


@dataclass(frozen=True)
class _Matrix:
    files: InstallFiles
    delivery: Delivery | None
    depth: Depth
    fetcher: Fetcher

    def is_installed(self, asked: str) -> bool:
        pi, program = self.files.facts.toolchain.pi, program_named(asked)
        return bool(pi and program and os.path.realpath(program) == os.path.realpath(pi.path))

    def today(self, asked: str) -> Column | None:
        """None where no Pi is installed that can be run, as in CI."""
        toolchain = self.files.facts.toolchain
        if not toolchain.pi or toolchain.reason_not_to_run:
            return None
        column = self._tried(asked, toolchain.pi.path, None, is_fetched=False)
        return column._replace(host=column.host.but(new=(), fixed=()))

    def column(self, asked: str, today: Column | None) -> Column:
        version = asked.removeprefix("v")
        if asked != LATEST and not VERSION.fullmatch(version):
            if not (program := program_named(asked)):
                return not_found(asked)
            return self._tried(asked, program, today, is_fetched=False)
        try:
            return self._tried(asked, self.fetcher.fetch(version), today, is_fetched=True)
        except FetchError as error:
            return not_fetched(asked, str(error), is_unknown_version=error.is_unknown_version)

    def _tried(self, asked: str, program: str, today: Column | None, *, is_fetched: bool) -> Column:
        files, depth = on_pi(self.files, program), self.depth
        users, delivery = self.files.facts.toolchain, self.delivery
        candidate = shipment = None
        if delivery:
            candidate = candidate_at(delivery.folder, files)
            shipment = delivery.shipment_of(candidate)
            depth = replace(depth, candidate=candidate.entry_points, calls=shipment.calls)
        starts = starts_of(files, depth, users if is_fetched else None)
        if delivery:
            starts, candidate = delivery.retold((starts, candidate))
        pi, since = files.facts.toolchain.pi, users.pi_version
        changes = breaking_entries(pi.package_dir, since) if pi and pi.package_dir and since else ()
        return column_of(
            asked,
            starts,
            candidate,
            shipment,
            users,
            is_fetched=is_fetched,
            today=today.diagnosis if today else None,
            changes=tuple(changes),
        )
