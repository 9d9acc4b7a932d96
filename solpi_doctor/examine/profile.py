"""Starting an install only to time it: no trial is played, and nothing else runs meanwhile."""

from typing import NamedTuple

from solpi_doctor.examine.corrections import facts_of_run
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.start_without_suspects import start_without_suspects
from solpi_doctor.install.costs import Costs
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.host import read_host
from solpi_doctor.stage.compile_cache import shared_compile_cache
from solpi_doctor.stage.day import DayPlan
from solpi_doctor.stage.live import Plan, route_of, staged_run


class Timed(NamedTuple):
    facts: InstallFacts
    # Of the start before it, if that one had to compile.
    cold: Costs | None = None


def timed(setup: Setup) -> Timed:
    files = read_install(setup)
    if files.facts.toolchain.reason_not_to_run:
        return Timed(files.facts)
    with shared_compile_cache(setup.locations):
        first = _start(files)
        costs = first.costs
        was_cold = any(cost.was_cold for cost in costs.extensions or ())
        if not (was_cold or (costs.start and costs.start.compiled)):
            return Timed(first)
        # The probe alone may have been new, which the user's own start does not pay for.
        return Timed(_start(files), costs if was_cold else None)


def _start(files: InstallFiles) -> InstallFacts:
    return start_without_suspects(files, files.setup, lambda setup: _glance(files, setup))


def _glance(files: InstallFiles, setup: Setup) -> InstallFacts:
    toolchain = files.facts.toolchain
    is_as_read = setup is files.setup
    host = files.host if is_as_read else read_host(setup.target, toolchain.pi, setup.drafts)
    plan = Plan(
        target=setup.target,
        inventory=files.facts.inventory,
        route=route_of(files.facts.config),
        day=lambda *_: DayPlan("glance"),
        precompiles=False,
    )
    with staged_run(host, toolchain, plan) as run:
        return facts_of_run(files, run)
