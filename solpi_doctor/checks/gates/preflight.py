"""Whether a candidate will load, and whether a gate could try it."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.candidate import (
    DEPENDENCY_MISSING,
    ENTRY_POINT_MISSING,
    SOURCE_SYNTAX_ERROR,
)
from solpi_doctor.catalogue.reasons.gates import GATE_INCOMPLETE
from solpi_doctor.catalogue.reasons.install import EXTENSION_LOAD_FAILED
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.trust import trust_reason
from solpi_doctor.checks.extensions.candidate import check_candidate
from solpi_doctor.checks.extensions.claims import loaded_files
from solpi_doctor.checks.host.fidelity import WITHOUT_STATIC, is_verified
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.source.candidate import Candidate

_OF_THE_SHIPMENT = (DEPENDENCY_MISSING.code, ENTRY_POINT_MISSING.code)


def _at_the_same_place(own: Finding, other: Finding) -> bool:
    """Those that the shipment's checks may tell more exactly are left to them."""
    is_its_effect = own.severity == "error" and other.code == EXTENSION_LOAD_FAILED.code
    is_same = own.code == other.code and own.code not in _OF_THE_SHIPMENT
    return own.location == other.location and (is_same or is_its_effect)


@check("source", explains=(_at_the_same_place,))
def check_source(facts: InstallFacts, candidate: Candidate) -> Iterator[Finding]:
    node, pi_version = facts.toolchain.node, facts.toolchain.pi_version
    # Pi's own parser has the last word on a file that had to parse for the candidate to load.
    has_parsed = facts.probe.has_started and loaded_files(facts, candidate)
    for found in check_candidate(candidate, node.version if node else None, pi_version):
        if not has_parsed or (found.code, found.severity) != (SOURCE_SYNTAX_ERROR.code, "error"):
            yield found


@check("preflight", explains=(TOOL_SURFACE_UNVERIFIED,))
def check_only_files(facts: InstallFacts) -> Iterator[Finding]:
    """What the caller left out is no warning."""
    if facts.probe.outcome == "static":
        message = "With --static, nothing was loaded or tried: only files were checked."
        yield TOOL_SURFACE_UNVERIFIED.finding("tools", message, WITHOUT_STATIC, severity="info")


@check("preflight", explains=(GATE_INCOMPLETE,))
def check_live_part(facts: InstallFacts, candidate: Candidate | None) -> list[Finding]:
    if facts.probe.outcome == "static":
        return []
    if not is_verified(facts):
        return [GATE_INCOMPLETE.finding("preflight", "The live part gave no full answer.")]
    return _not_loaded(facts, candidate) if candidate else []


def _not_loaded(facts: InstallFacts, candidate: Candidate) -> list[Finding]:
    if files := loaded_files(facts, candidate):
        if not facts.solpi or not facts.is_solpi(files[0]) or facts.solpi.extension.path in files:
            return []
        message = "The installed SoL-Pi loads first, so the candidate's mechanisms were not tried."
        fix = "To try it in place of the installed one, add --replace."
    elif any(extension.real_path in candidate.entry_points for extension in facts.withheld):
        message = f"The candidate did not load in this project: {trust_reason(facts.trust)}."
        fix = "If you trust the project, add `-- --approve`, as `pi install -l` will need too."
    else:
        message = "Pi started, but did not load the candidate."
        fix = "Check its entry points, and that no filter or --no-extensions keeps it out."
    return [GATE_INCOMPLETE.finding("preflight", message, fix)]
