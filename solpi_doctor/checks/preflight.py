"""Of all that is wrong with a host, what bears on installing this candidate."""

from collections.abc import Collection

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons import config, gates, install, toolchain
from solpi_doctor.catalogue.reasons.candidate import SOURCE_SYNTAX_ERROR
from solpi_doctor.checks.candidate import check_candidate
from solpi_doctor.checks.claims import check_claims
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.fidelity import is_verified
from solpi_doctor.checks.install import broken_file
from solpi_doctor.checks.remedies import source_of
from solpi_doctor.checks.startup import check_startup
from solpi_doctor.checks.toolchain import check_toolchain
from solpi_doctor.checks.tools import check_tools
from solpi_doctor.checks.trust import trust_reason
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.source.candidate import Candidate

_EXPECTED_BEFORE_INSTALL = (install.SOLPI_NOT_INSTALLED.code, config.CONFIG_NOT_FOUND.code)


def check_source(
    candidate: Candidate, facts: InstallFacts, files: Collection[str]
) -> list[Finding]:
    node = facts.toolchain.node
    findings = check_candidate(
        candidate, node.version if node else None, facts.toolchain.pi_version
    )
    if facts.probe.tools is None or not files:
        return findings
    # Pi's own parser has the last word on a file that had to parse for the candidate to load.
    return [
        found
        for found in findings
        if (found.code, found.severity) != (SOURCE_SYNTAX_ERROR.code, "error")
    ]


def check_for_solpi(facts: InstallFacts) -> list[Finding]:
    return unexpected_before_install(diagnose(facts, before_install=True))


def unexpected_before_install(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.code not in _EXPECTED_BEFORE_INSTALL]


def check_for_other(facts: InstallFacts, files: Collection[str]) -> list[Finding]:
    """Pi must start. An installed SoL-Pi's troubles count only where the candidate causes them."""
    host = [
        *check_toolchain(facts),
        *map(broken_file, facts.settings.broken),
        *check_startup(facts),
    ]
    places = [source_of(facts, file) for file in files]
    of_tools = check_tools(facts) if facts.solpi else []
    # A lost tool with no known culprit may be the candidate's doing too.
    unexplained = [one for one in of_tools if one.severity == "error" and not one.location]
    caused = (
        found
        for found in diagnose(facts)
        if found not in host
        and (found.location in places or found in unexplained or set(found.evidence) & set(files))
    )
    relevant = (found for found in host if found.code != toolchain.PI_VERSION_UNTESTED.code)
    return [*relevant, *caused, *check_claims(facts, files)]


def loaded_files(facts: InstallFacts, candidate: Candidate) -> list[str]:
    """The candidate's entry points, as the load order spells them."""
    loading = facts.inventory.loading
    return [
        extension.path for extension in loading if extension.real_path in candidate.entry_points
    ]


def check_live_part(facts: InstallFacts) -> list[Finding]:
    if facts.probe.outcome == "static" or is_verified(facts):
        return []
    return [gates.GATE_INCOMPLETE.finding("preflight", "The live part gave no full answer.")]


def check_candidate_loaded(facts: InstallFacts, candidate: Candidate) -> list[Finding]:
    if facts.probe.outcome == "static":
        return []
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
    return [gates.GATE_INCOMPLETE.finding("preflight", message, fix)]
