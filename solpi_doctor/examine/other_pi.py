"""The user's install on another Pi. What stops that Pi is set aside, so the rest is seen."""

import os
from collections.abc import Sequence
from dataclasses import replace

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.examine.candidate import is_solpi_checkout, with_candidate, without_solpi
from solpi_doctor.examine.compat_table import Start, as_if_installed, stops_of
from solpi_doctor.examine.culprit import search_culprits
from solpi_doctor.examine.depth import Depth
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.experiments import with_trust_kept
from solpi_doctor.examine.fetching import program_of
from solpi_doctor.examine.install_files import InstallFiles, read_install
from solpi_doctor.examine.others_settings import under_others_settings
from solpi_doctor.examine.toolchain import toolchain_of
from solpi_doctor.install.changes import Change, UsePi
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.turning_off import turning_off
from solpi_doctor.pi.executables import describe, starting
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.pi.toolchain import Invocation, Toolchain, read_toolchain
from solpi_doctor.pi.versions import PI_PACKAGE
from solpi_doctor.stage.environment import carried_over
from solpi_doctor.system.files import absolute
from solpi_doctor.system.programs import find_program


def program_named(named: str) -> str | None:
    """A program, Pi's package folder, or a folder that has that in its node_modules."""
    if program := find_program(os.path.expanduser(named)):
        return os.path.abspath(program)
    folder = absolute(named)
    return program_of(os.path.join(folder, "node_modules", PI_PACKAGE)) or program_of(folder)


def on_pi(files: InstallFiles, program: str) -> InstallFiles:
    """With the user's own profile, also where that program would pick another."""
    target = replace(files.setup.target, agent_dir=files.setup.locations.agent_dir)
    setup = apply(replace(files.setup, target=target), [UsePi(path=program)])
    users = files.facts.toolchain
    if users.pi and users.pi.path == program:
        return read_install(setup, users)
    if describe(program).interpreter == "node" and users.node_fits:
        return read_install(setup, _on_users_node(setup, program, users))
    return read_install(setup, toolchain_of(setup))


def _on_users_node(setup: Setup, program: str, users: Toolchain) -> Toolchain:
    """That Node need not be on PATH. PI_PACKAGE_DIR belongs to the user's own Pi."""
    assert users.node
    script = os.path.realpath(program)
    variables = dict(users.invocation.variables if users.invocation else carried_over(os.environ))
    variables.pop("PI_PACKAGE_DIR", None)
    invocation = Invocation(
        command=(users.node.path, script),
        flags=(),
        variables=variables,
        project=setup.locations.project,
    )
    pi = starting(program, "node", script, variables)
    broken = tuple(name for name in users.broken_variables if name != "PI_PACKAGE_DIR")
    return read_toolchain(pi, program, users.node, invocation).but(broken_variables=broken)


def in_place_of_installed(
    files: InstallFiles, candidate: Candidate, checkout: str | None
) -> InstallFiles:
    """With the candidate, and without the installed copy that it would clash with."""
    trial = with_candidate(files, candidate, "user", checkout)
    if is_solpi_checkout(candidate, trial.facts):
        return with_candidate(without_solpi(files), candidate, "user", checkout)
    return trial


def starts_of(files: InstallFiles, depth: Depth, stands_in_for: Toolchain | None) -> list[Start]:
    """All but the last were stopped by an extension that the next one lacks.

    `stands_in_for` is the user's toolchain, when this Pi is only a fetched copy.
    """
    starts = [_start(files, depth, stands_in_for)]
    while True:
        facts, stoppers = starts[-1].facts, starts[-1].stoppers
        gone = [extension for extension in facts.inventory.loading if extension.path in stoppers]
        if not (fewer := _without(files, facts, gone)):
            return starts
        files = fewer
        starts.append(_start(files, depth, stands_in_for))


def _start(files: InstallFiles, depth: Depth, stands_in_for: Toolchain | None) -> Start:
    def judge(setup: Setup) -> list[Finding]:
        return stops_of(examine_files(read_install(setup, files.facts.toolchain), depth))

    facts = under_others_settings(files, examine_files(files, depth), depth)
    if stands_in_for:
        facts = as_if_installed(facts, stands_in_for)
    searched = search_culprits(files.setup, facts, stops_of(facts), judge)
    return Start(facts, stops_of(facts, *searched))


def _without(
    files: InstallFiles, facts: InstallFacts, gone: Sequence[Extension]
) -> InstallFiles | None:
    """None when nothing can be taken away."""
    changes: list[Change] = [
        turning_off(extension, facts.inventory, facts.locations) for extension in gone
    ]
    try:
        setup = apply(with_trust_kept(files.setup, facts), dict.fromkeys(changes))
    except ChangeError:
        return None
    fewer = read_install(setup, files.facts.toolchain)
    has_shrunk = len(fewer.facts.inventory.loading) < len(files.facts.inventory.loading)
    return fewer if has_shrunk else None
