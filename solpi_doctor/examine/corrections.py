"""The staged Pi has the last word on trust, on Node and on what loads."""

from dataclasses import replace

from solpi_doctor.examine.claims import claims_seen
from solpi_doctor.examine.control import controlled
from solpi_doctor.examine.costs import costs_seen
from solpi_doctor.examine.install_files import InstallFiles, facts_from_files, with_suspicions
from solpi_doctor.examine.losses import losses_seen
from solpi_doctor.examine.machine import machine_as_seen
from solpi_doctor.examine.requests import requests_seen
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Probe
from solpi_doctor.pi.entry_points import real_file
from solpi_doctor.pi.host import BUILTIN_PREFIX, Host
from solpi_doctor.pi.inventory import Extension, Inventory
from solpi_doctor.pi.toolchain import Program, Toolchain
from solpi_doctor.solpi.copies import find_copies
from solpi_doctor.stage.flags import refusals
from solpi_doctor.stage.live import Run
from solpi_doctor.stage.mcp import mcp_servers


def facts_of_run(files: InstallFiles, run: Run) -> InstallFacts:
    """All that a finished run shows, but for its trials."""
    if run.record and run.probe.outcome == "failed" and not run.probe.errors:
        refused = tuple(refusals(files.host.flags, run.record.stderr, run.safe))
        run = replace(run, probe=run.probe.but(refused_flags=refused))
    if not run.probe.refused_flags:
        run = replace(run, probe=controlled(files, run))
    facts = corrected(files, run)
    return facts.but(
        claims=claims_seen(facts, run),
        costs=costs_seen(facts, run),
        requests=requests_seen(run),
        losses=losses_seen(facts, run, files.host),
    )


def corrected(files: InstallFiles, run: Run) -> InstallFacts:
    probe = _with_mcp_servers(run.probe, files.host)
    facts = _with_pis_trust(files, probe.trusted)
    facts = facts.but(
        probe=probe,
        toolchain=_with_pis_node(facts.toolchain, probe.node_version),
        machine=machine_as_seen(facts.machine, run, files.host),
    )
    if not probe.has_started:
        return with_suspicions(facts)
    if wanting := {denial.handler.path for denial in probe.shortfalls}:
        facts = with_suspicions(facts, only=wanting)
    inventory = _as_loaded(facts.inventory, probe)
    copies = find_copies((*inventory.extensions, *facts.withheld), run.imports)
    return facts.but(inventory=inventory, copies=copies)


def _with_mcp_servers(probe: Probe, host: Host) -> Probe:
    if probe.extensions is None or probe.confinement is None:
        return probe
    is_read = any(extension.path == f"{BUILTIN_PREFIX}mcp" for extension in probe.extensions)
    return probe.but(mcp_servers=tuple(mcp_servers(host, probe.confinement)) if is_read else ())


def _with_pis_trust(files: InstallFiles, trusted: bool | None) -> InstallFacts:
    """Where Pi and the files disagree, an extension has decided."""
    facts = files.facts
    if trusted is None or trusted == facts.trust.headless:
        return facts
    trust = facts.trust.but(answer="yes" if trusted else "no", ground="extension")
    if trusted:
        # What that yes would load was kept off the stage, and stays withheld.
        return facts.but(trust=trust)
    return facts_from_files(files.setup, replace(files.host, trust=trust), facts.toolchain)


def _with_pis_node(toolchain: Toolchain, version: str | None) -> Toolchain:
    if not version or (toolchain.node and toolchain.node.version == version):
        return toolchain
    return toolchain.but(node=Program(path="(chosen by Pi's wrapper)", version=version))


def _as_loaded(inventory: Inventory, probe: Probe) -> Inventory:
    if probe.extensions is None:
        return inventory
    loaded = []
    for path in (extension.path for extension in probe.extensions if not extension.builtin):
        real = real_file(path)
        unforeseen = Extension(path=path, real_path=real, scope="user", origin="package")
        extension = inventory.find(path) or inventory.find(real) or unforeseen
        loaded.append(extension.but(path=path, enabled=True))
    files = {extension.real_path for extension in loaded}
    others = (extension for extension in inventory.extensions if extension.real_path not in files)
    return inventory.but(extensions=(*loaded, *(other.but(enabled=False) for other in others)))
