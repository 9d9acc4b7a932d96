"""`doctor`: is this install sound now?"""

from collections.abc import Iterator
from dataclasses import replace

from solpi_doctor.checks.common.references import references_in
from solpi_doctor.checks.common.tool_surface import WATCHED_TOOLS
from solpi_doctor.checks.common.trust import trust_reason
from solpi_doctor.checks.config.config_choice import summarise_config
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.solpi.mechanisms import mechanisms_of
from solpi_doctor.examine.examine import examine
from solpi_doctor.examine.reading import read
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi import versions
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.pi.target import HistoryScope, Target
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.report.doctor import (
    DoctorReport,
    HistoryEntry,
    ProbeEntry,
    ProgramEntry,
    SolPiEntry,
    ToolEntry,
    TrustEntry,
)
from solpi_doctor.solpi.copies import SolPiCopy
from solpi_doctor.solpi.known_bugs import KNOWN_BUGS, release_of

__all__ = ["doctor"]


def doctor(target: Target, *, without_solpi: bool = False) -> DoctorReport:
    """Runs the user's extensions on a stage, unless `target.static`."""
    target = replace(target, history=HistoryScope())
    return doctor_report(
        examine(read(replace(target, with_solpi=False) if without_solpi else target))
    )


def doctor_report(facts: InstallFacts) -> DoctorReport:
    """Reads nothing, so it serves a bundle too."""
    if facts.expects_solpi:
        return _report(facts)
    return _report(facts).but(
        without_solpi=True,
        mechanisms={},
        solpi=(),
        trials=(),
    )


def _report(facts: InstallFacts) -> DoctorReport:
    trust, probe = facts.trust, facts.probe
    return DoctorReport(
        **dict(summarise_config(facts.configs, trust, facts.dialect)),
        findings=tuple(diagnose(facts)),
        examined=references_in(facts),
        mechanisms=mechanisms_of(facts),
        project=facts.locations.project,
        agent_dir=facts.locations.agent_dir,
        toolchain=tuple(_programs(facts.toolchain)),
        solpi=tuple(_solpi(facts, copy) for copy in facts.copies),
        packages=facts.inventory.packages,
        extensions=facts.inventory.extensions,
        trust=TrustEntry(
            headless=trust.headless, interactive=trust.answer, reason=trust_reason(trust)
        ),
        tools={name: _tool(facts, name) for name in WATCHED_TOOLS if probe.has_started},
        probe=ProbeEntry.of(facts),
        trials=facts.trials,
        history=HistoryEntry(**dict(facts.history)) if facts.history else None,
        notes=_platform_notes(facts.platform),
        fix_plan_command=RunDoctor("fix-plan").line(facts.command_target),
    )


def _programs(toolchain: Toolchain) -> Iterator[ProgramEntry]:
    chosen = toolchain.pi
    others = [pi for pi in toolchain.on_path if not chosen or pi.path != chosen.path]
    for pi in filter(None, (chosen, *others)):
        yield ProgramEntry(
            name="pi", path=pi.path, version=pi.version, package=pi.package, chosen=pi is chosen
        )
    if toolchain.node:
        yield ProgramEntry(name="node", **dict(toolchain.node))
    if toolchain.npm:
        yield ProgramEntry(name="npm", **dict(toolchain.npm))


def _solpi(facts: InstallFacts, copy: SolPiCopy) -> SolPiEntry:
    version = facts.toolchain.pi_version
    return SolPiEntry(
        path=copy.root,
        loaded_through=copy.extension.path,
        loads=copy in facts.loading_copies,
        source=copy.extension.package,
        repository=copy.repository,
        commit=copy.commit,
        release=release_of(copy.commit),
        fork=copy.dialect.name,
        known_bugs={
            bug.name: bug.summary
            for bug in KNOWN_BUGS
            if copy.has(bug) and versions.at_least(version, bug.since_pi)
        },
    )


def _tool(facts: InstallFacts, name: str) -> ToolEntry:
    tool = facts.probe.tool(name)
    if tool is None:
        return ToolEntry(owner="absent")
    return ToolEntry(
        owner="sol-pi" if facts.is_solpi(tool.owner) else "other" if tool.owner else "builtin",
        path=tool.owner,
        active=tool.active,
        sent=tool.sent,
    )


def _platform_notes(platform: str) -> tuple[str, ...]:
    if platform == "linux":
        return ()
    if platform == "win32":
        return ("The doctor's Windows support is tested only under Wine.",)
    return (f"The doctor is untested on {platform}.",)
