"""Gathering an install's facts: files first, then the staged Pi, which has the last word."""

import os
import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from solpi_doctor.pi.host import Host, read_host
from solpi_doctor.pi.inventory import Extension, Inventory
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.tool_claims import suspected_tools
from solpi_doctor.pi.toolchain import Program, Toolchain, read_toolchain
from solpi_doctor.solpi.config_choice import Configs, read_configs, started_before_change
from solpi_doctor.solpi.install import find_copies
from solpi_doctor.stage.facts import Loaded, Probe
from solpi_doctor.stage.install_facts import InstallFacts

if TYPE_CHECKING:
    from solpi_doctor.stage.live import Run

STATIC = "--static was given"


@dataclass(frozen=True)
class Survey:
    target: Target
    host: Host
    toolchain: Toolchain
    configs: Configs

    @classmethod
    def of(cls, target: Target) -> "Survey":
        host = read_host(target)
        toolchain = read_toolchain(host.pi, target.pi, target.timeout)
        pi = host.pi
        if pi and not pi.version and not (target.static or pi.sets_own_folders or pi.is_oh_my_pi):
            from solpi_doctor.stage.live import ask_version

            version = ask_version(pi, host.locations, toolchain.node, target.timeout / 3)
            host = read_host(target, pi.model_copy(update={"version": version}))
            toolchain = toolchain.model_copy(update={"pi": host.pi})
        return cls(target, host, toolchain, read_configs(host.locations))

    def facts(self, staged_config: dict[str, Any] | None = None) -> InstallFacts:
        """Probes, unless the target is static. `staged_config` stands in for the user's."""
        from_files = self.from_files()
        if self.target.static:
            return _with_suspicions(from_files)
        from solpi_doctor.stage.live import Plan, reason_not_to_run, route_of, staged_run

        if why := reason_not_to_run(self.toolchain):
            unrun = Probe(outcome="not-run", why=why)
            return _with_suspicions(from_files.model_copy(update={"probe": unrun}))
        route = route_of(staged_config or from_files.config)
        plan = Plan(self.target.timeout, route=route, config=staged_config)
        with staged_run(self.host, self.toolchain, plan) as run:
            return self.corrected(from_files, run)

    def from_files(self) -> InstallFacts:
        host, trusted = self.host, self.host.trust.headless
        inventory = host.inventory(trusted)
        known = {extension.real_path for extension in inventory.extensions}
        if_trusted = () if trusted else host.inventory(trusted=True).loading
        withheld = tuple(one for one in if_trusted if one.real_path not in known)
        return InstallFacts(
            platform=sys.platform,
            toolchain=self.toolchain,
            locations=host.locations,
            flags=host.flags,
            settings=host.settings(),
            trust=host.trust,
            inventory=inventory,
            withheld=withheld,
            copies=find_copies((*inventory.extensions, *withheld)),
            configs=self.configs,
            stale_pis=started_before_change(host.locations, *self.configs.chosen(trusted)),
            probe=Probe(outcome="not-run", why=STATIC),
        )

    def corrected(self, facts: InstallFacts, run: "Run") -> InstallFacts:
        probe = run.probe
        if probe.trusted is not None and probe.trusted != facts.trust.headless:
            decided = {"answer": "yes" if probe.trusted else "no", "ground": "extension"}
            trust = facts.trust.model_copy(update=decided)
            # What an extension's yes would load was kept off the stage, and stays withheld.
            if not probe.trusted:
                facts = replace(self, host=replace(self.host, trust=trust)).from_files()
            facts = facts.model_copy(update={"trust": trust})
        changes: dict[str, Any] = {"probe": probe}
        node = self.toolchain.node
        if probe.node_version and (not node or node.version != probe.node_version):
            actual = Program(path="(chosen by Pi's wrapper)", version=probe.node_version)
            changes["toolchain"] = self.toolchain.model_copy(update={"node": actual})
        if probe.tools is None:
            return _with_suspicions(facts.model_copy(update=changes))
        inventory = _as_loaded(facts.inventory, probe)
        copies = find_copies((*inventory.extensions, *facts.withheld), run.imports)
        return facts.model_copy(update=changes | {"inventory": inventory, "copies": copies})


def _as_loaded(inventory: Inventory, probe: Probe) -> Inventory:
    if probe.extensions is None:
        return inventory
    loaded = []
    for path in (one.path for one in probe.extensions if not one.builtin):
        real = os.path.realpath(path)
        unforeseen = Extension(path=path, real_path=real, scope="user", origin="package")
        extension = inventory.find(path) or inventory.find(real) or unforeseen
        loaded.append(extension.model_copy(update={"path": path, "enabled": True}))
    files = {extension.real_path for extension in loaded}
    unloaded = (one for one in inventory.extensions if one.real_path not in files)
    off = [extension.model_copy(update={"enabled": False}) for extension in unloaded]
    return inventory.model_copy(update={"extensions": (*loaded, *off)})


def _with_suspicions(facts: InstallFacts) -> InstallFacts:
    others = (one.path for one in facts.inventory.loading if not facts.is_solpi(one.path))
    claims = (Loaded(path=path, tools=suspected_tools(path)) for path in others)
    return facts.model_copy(update={"suspected": tuple(one for one in claims if one.tools)})
