"""Gathering an install's facts: files first, then the staged Pi, which has the last word."""

import json
import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Loaded, Probe
from solpi_doctor.pi.entry_points import real_file
from solpi_doctor.pi.host import Host, read_host
from solpi_doctor.pi.inventory import Extension, Inventory
from solpi_doctor.pi.locations import require_project
from solpi_doctor.pi.source.tool_claims import suspected_tools
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Program, Toolchain, read_toolchain
from solpi_doctor.pi.versions import PI_FLOOR, at_least
from solpi_doctor.solpi.config.choice import Configs, read_configs, started_before_change
from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.solpi.copies import find_copies
from solpi_doctor.system.json_file import read_json_file

if TYPE_CHECKING:
    from solpi_doctor.stage.live import Plan, Run


@dataclass(frozen=True)
class Survey:
    target: Target
    host: Host
    toolchain: Toolchain
    configs: Configs
    all_mechanisms: bool = False

    @classmethod
    def of(cls, target: Target, *, needs_project: bool = True) -> "Survey":
        host = read_host(target)
        if needs_project:
            require_project(host.locations)
        toolchain = read_toolchain(host.pi, target.pi, target.timeout, host.locations.project)
        pi = host.pi
        if pi and not pi.version and not (target.static or pi.sets_own_folders or pi.is_oh_my_pi):
            from solpi_doctor.stage.live import ask_version

            version = ask_version(pi, host.locations, toolchain.node, target.timeout / 3)
            host = read_host(target, pi.model_copy(update={"version": version}))
            toolchain = toolchain.model_copy(update={"pi": host.pi})
        return cls(target, host, toolchain, read_configs(host.locations))

    def facts(self) -> InstallFacts:
        """Probes, unless the target is static."""
        from_files = self.from_files()
        plan = None if self.target.static else self.plan(from_files, {})
        if plan is None:
            return _with_suspicions(from_files)
        from solpi_doctor.stage.live import staged_run

        with staged_run(self.host, self.toolchain, plan) as run:
            return self.corrected(from_files, run)

    def plan(self, facts: InstallFacts, overrides: dict[str, Any]) -> "Plan | None":
        """None when Pi cannot be run. `overrides` go over the config, on the stage alone."""
        if _reason_not_to_run(self.toolchain):
            return None
        from solpi_doctor.stage.live import Plan, route_of

        config = _staged_config(facts, overrides)
        return Plan(self.target.timeout, route=route_of(facts.config), config=config)

    def from_files(self) -> InstallFacts:
        host, trusted = self.host, self.host.trust.headless
        inventory = host.inventory(trusted)
        known = {extension.real_path for extension in inventory.extensions}
        if_trusted = () if trusted else host.inventory(trusted=True).loading
        withheld = tuple(one for one in if_trusted if one.real_path not in known)
        why_not = "--static was given" if self.target.static else _reason_not_to_run(self.toolchain)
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
            probe=Probe(outcome="static" if self.target.static else "not-run", why=why_not or ""),
            all_mechanisms=self.all_mechanisms,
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


def _reason_not_to_run(toolchain: Toolchain) -> str | None:
    pi = toolchain.pi
    if not pi:
        return "no Pi was found"
    if pi.is_oh_my_pi:
        return "the host is oh-my-pi"
    if not at_least(pi.version, PI_FLOOR):
        return "this Pi is too old"
    if pi.kind == "node" and not toolchain.node_fits:
        return "Pi has no Node that it can run on"
    if pi.sets_own_folders:
        return f"the wrapper {pi.path} picks Pi's folders itself, so Pi would leave the stage"
    return None


def _staged_config(facts: InstallFacts, overrides: dict[str, Any]) -> str | None:
    """None leaves the user's files as they are. A fork's own keys are kept."""
    file = facts.config_file
    if not (overrides or facts.all_mechanisms or facts.configs.explicit):
        return None
    source = read_json_file(file.path) if file else None
    if facts.config is None:
        return source.text if source else None
    is_usable = source and facts.users_config is not None
    values = source.value if source and is_usable else {"version": 1}
    return json.dumps(values | {key: facts.is_on(key) for key in MECHANISMS} | overrides)


def _as_loaded(inventory: Inventory, probe: Probe) -> Inventory:
    if probe.extensions is None:
        return inventory
    loaded = []
    for path in (one.path for one in probe.extensions if not one.builtin):
        real = real_file(path)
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
