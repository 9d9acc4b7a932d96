"""All that an install's files say, before any Pi is started."""

import os
import sys
from collections.abc import Callable, Container
from dataclasses import dataclass, replace

from solpi_doctor.examine.machine import machine_from_files, read_schema_violations
from solpi_doctor.examine.sources import read_sources
from solpi_doctor.examine.toolchain import as_launched, toolchain_of
from solpi_doctor.history.facts import History
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Loaded, Probe
from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.host import Host, read_host
from solpi_doctor.pi.source.tool_claims import suspected_tools
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.choice import read_configs, started_before_change
from solpi_doctor.solpi.copies import find_copies
from solpi_doctor.solpi.traces import has_traces


@dataclass(frozen=True)
class InstallFiles:
    setup: Setup
    host: Host
    facts: InstallFacts


def read_install(setup: Setup, toolchain: Toolchain | None = None) -> InstallFiles:
    """`toolchain` spares a second look for one that the same Pi and flags gave."""
    toolchain = toolchain or toolchain_of(setup)
    setup = as_launched(setup, toolchain)
    host = read_host(setup.target, toolchain.pi, setup.drafts)
    if (folders := _global_packages(setup.target, host, toolchain)) is not None:
        setup = replace(setup, target=replace(setup.target, global_packages=tuple(folders.items())))
        host = replace(host, global_folders=folders)
    return InstallFiles(setup, host, facts_from_files(setup, host, toolchain))


def _global_packages(target: Target, host: Host, toolchain: Toolchain) -> dict[str, str] | None:
    """Asked only for a package that is not in Pi's own folder, when npm is not the manager."""
    if not host.npm_command or target.static or toolchain.reason_not_to_run:
        return None
    of_npm = (one for one in host.listed if one.scope == "user" and one.source.kind == "npm")
    names = [package.source.identity for package in of_npm if not os.path.exists(package.folder)]
    if not names:
        return None
    from solpi_doctor.stage.global_packages import global_folders

    return global_folders(host, toolchain, target, names)


def facts_from_files(setup: Setup, host: Host, toolchain: Toolchain) -> InstallFacts:
    trusted = host.trust.headless
    inventory = host.inventory(trusted)
    known = {extension.real_path for extension in inventory.extensions}
    if_trusted = () if trusted else host.inventory(trusted=True).loading
    withheld = tuple(extension for extension in if_trusted if extension.real_path not in known)
    configs = read_configs(host.locations, drafts=setup.drafts)
    probe = Probe(outcome="not-run", why=toolchain.reason_not_to_run or "")
    return InstallFacts(
        platform=sys.platform,
        toolchain=toolchain,
        locations=host.locations,
        flags=host.flags,
        settings=host.settings(),
        trust=host.trust,
        inventory=inventory,
        withheld=withheld,
        copies=find_copies((*inventory.extensions, *withheld)),
        configs=configs,
        with_solpi=setup.target.with_solpi,
        has_solpi_traces=has_traces(host.locations),
        assumed=setup.changes,
        stale_pis=started_before_change(host.locations, *configs.chosen(trusted)),
        machine=machine_from_files(host, toolchain),
        probe=Probe(outcome="static", why="--static was given") if setup.target.static else probe,
    )


def with_suspicions(facts: InstallFacts, only: Container[str] | None = None) -> InstallFacts:
    """For want of a full live answer: the tools that each extension's source seems to claim."""
    suspected = []
    for extension in facts.inventory.loading:
        if facts.is_solpi(extension.path) or (only is not None and extension.path not in only):
            continue
        if tools := suspected_tools(extension.path):
            suspected.append(Loaded(path=extension.path, tools=tools))
    return facts.but(suspected=tuple(suspected))


def read_more_files(files: InstallFiles) -> Callable[[InstallFacts], InstallFacts]:
    """The slow reading, which can run while Pi starts. The result adds it to facts."""
    sources = read_sources(files.facts)
    violations = read_schema_violations(files.host, with_models=files.setup.target.static)
    history = _history(files)
    return lambda facts: facts.but(
        sources=sources, history=history, machine=facts.machine.but(misfits=violations)
    )


def _history(files: InstallFiles) -> History | None:
    if (scope := files.setup.target.history) is None:
        return None
    from solpi_doctor.history.reading import read_history

    return read_history(files.host, files.facts.inventory, scope)
