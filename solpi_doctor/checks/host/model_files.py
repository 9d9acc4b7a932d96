"""Whether Pi can use the real auth.json, models.json and mcp.json."""

import os
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.catalogue.reasons.install import PI_SETTINGS_INVALID
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.remedies import mend_syntax
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.model_files import AUTH, MCP, MODELS, ModelFileFault

_EFFECTS = {
    (AUTH, "all"): "No login works, not even one from a variable or from models.json.",
    (AUTH, "provider"): "That provider cannot be used.",
    (MODELS, "all"): "Pi drops every provider and model that the file defines.",
    (MODELS, "provider"): "Pi drops that provider, and keeps the others.",
    (MODELS, "nothing"): "Pi complains, and nothing is lost.",
    (MCP, "servers"): "None of its MCP servers starts.",
}


def _stops_every_request(fault: Finding, other: Finding) -> bool:
    return fault.severity == "error" and other.code == TOOL_SURFACE_UNVERIFIED.code


@check("machine", explains=(_stops_every_request,))
def check_model_files(facts: InstallFacts) -> Iterator[Finding]:
    for fault in _faults(facts):
        if fault.loses == "servers" and not _reads_mcp_file(facts):
            continue
        name, problem = os.path.basename(fault.path), fault.problem
        location = Location(path=fault.path, line=problem.line, column=problem.column)
        if problem.kind == "too_large":
            message = f"The doctor did not read {name}: {problem.cause}."
            yield INPUT_TOO_LARGE.finding(name, message, severity="warning", location=location)
            continue
        is_grave = fault.loses == "all" or _drops_provider(fault, _provider_in_use(facts))
        fix = mend_syntax(fault.path, problem.remedy) if fault.is_syntax else problem.remedy
        yield PI_SETTINGS_INVALID.finding(
            name,
            f"This Pi cannot use {name}: {problem.cause}. {_EFFECTS[name, fault.loses]}",
            "Delete the file." if fault.loses == "nothing" else fix,
            severity="error" if is_grave else "warning",
            location=location,
            about=name if fault.loses == "all" else f"{name}:{fault.provider or problem.line}",
        )


def broken_file_explains(facts: InstallFacts, provider: str | None) -> bool:
    """Whether a file that has a finding of its own is why this provider cannot be used."""
    settings_are_lost = any(file.effect in ("empty", "crash") for file in facts.settings.broken)
    return settings_are_lost or any(
        fault.loses == "all" or _drops_provider(fault, provider) for fault in _faults(facts)
    )


def route_fault_is_explained(facts: InstallFacts) -> bool:
    """Whether a broken auth.json or models.json is why the reducer's route is unusable."""
    route = facts.probe.route
    return route is not None and broken_file_explains(facts, route.provider)


def _faults(facts: InstallFacts) -> tuple[ModelFileFault, ...]:
    return (*facts.machine.file_faults, *facts.machine.misfits.models)


def _reads_mcp_file(facts: InstallFacts) -> bool:
    """An extension that displaces Pi's own MCP reads the file by rules of its own."""
    loaded = facts.probe.extensions or ()
    return any(extension.builtin and "mcp" in extension.path for extension in loaded)


def _drops_provider(fault: ModelFileFault, provider: str | None) -> bool:
    return provider is not None and fault.provider == provider


def _provider_in_use(facts: InstallFacts) -> str | None:
    choice = facts.machine.model_choice
    return (choice and choice.provider) or facts.machine.default_provider
