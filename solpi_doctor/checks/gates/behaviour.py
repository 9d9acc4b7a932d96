"""Whether a candidate does what its author says, also under other people's settings."""

import os
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.catalogue.reasons.gates import GATE_INCOMPLETE, SCRIPTED_CALL_FAILED
from solpi_doctor.catalogue.reasons.stage import (
    BASH_IGNORES_SHELL_SETTINGS,
    EXTENSION_HANGS,
    PI_CRASHED,
)
from solpi_doctor.checks.common.naming import source_of
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.extensions.claims import loaded_files
from solpi_doctor.checks.registry import check
from solpi_doctor.install.calls import CALLS_FILE
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.scenes import WHEN
from solpi_doctor.install.shipment import Shipment
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.system.text import counted


def _is_its_crash(own: Finding, other: Finding) -> bool:
    is_end = other.code in (PI_CRASHED.code, EXTENSION_HANGS.code) and not other.culprits
    return own.code == SCRIPTED_CALL_FAILED.code and is_end and WHEN["calls"] in other.message


@check("source")
def check_calls_file(shipment: Shipment) -> Iterator[Finding]:
    if problem := shipment.calls_problem:
        path = os.path.join(shipment.name, CALLS_FILE)
        yield SCRIPTED_CALL_FAILED.finding(
            CALLS_FILE,
            f"No call was made, because {problem.cause}.",
            problem.remedy,
            location=Location(path=path, line=problem.line, column=problem.column),
        )


@check("candidate", explains=(_is_its_crash,))
def check_calls(facts: InstallFacts, candidate: Candidate, shipment: Shipment) -> Iterator[Finding]:
    culprits = [culprit_of(facts, path) for path in loaded_files(facts, candidate)[:1]]
    for number, (call, line) in enumerate(zip(facts.calls, shipment.call_lines, strict=False), 1):
        if call.result == "failed":
            yield SCRIPTED_CALL_FAILED.finding(
                call.name,
                f"Call {number} failed: {call.detail}.",
                location=Location(path=os.path.join(shipment.name, CALLS_FILE), line=line),
                culprits=culprits,
                about=f"{number}:{call.name}",
            )
    unmade = [call for call in facts.calls if call.result == "not-run"]
    has_failure = any(call.result == "failed" for call in facts.calls)
    if unmade and facts.probe.has_started and not has_failure:
        message = f"{counted(len(unmade), 'call')} could not be made: {unmade[0].detail}."
        yield GATE_INCOMPLETE.finding(CALLS_FILE, message)


@check("candidate", explains=(BASH_IGNORES_SHELL_SETTINGS,))
def check_own_bash(facts: InstallFacts, candidate: Candidate) -> Iterator[Finding]:
    bash, seen = facts.probe.tool("bash"), (facts.probe.shells.get("bash"), facts.bash_for_others)
    if (
        bash
        and bash.owner
        and bash.owner in loaded_files(facts, candidate)
        and "drops-settings" in seen
    ):
        yield BASH_IGNORES_SHELL_SETTINGS.finding(
            "bash",
            "Its bash starts a local shell, and ignores a user's shellPath or shellCommandPrefix.",
            "Read both with Pi's SettingsManager, and pass them to createBashTool as `shellPath` "
            "and `commandPrefix`.",
            severity="error",
            location=source_of(facts, bash.owner),
            culprits=[culprit_of(facts, bash.owner)],
        )
