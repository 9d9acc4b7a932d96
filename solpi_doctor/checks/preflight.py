"""Of all that is wrong with a host, what bears on installing this candidate."""

from collections.abc import Collection

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons import config, gates, install, toolchain
from solpi_doctor.catalogue.reasons.candidate import SOURCE_SYNTAX_ERROR
from solpi_doctor.catalogue.reasons.fusion import THEN_RUN_FALSE_SUCCESS
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.isolation import is_failed_check, run_check
from solpi_doctor.checks.common.naming import source_of
from solpi_doctor.checks.common.trust import trust_reason
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.extensions.candidate import check_candidate
from solpi_doctor.checks.extensions.claims import check_claims
from solpi_doctor.checks.extensions.startup import check_startup
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.checks.host.pi_settings import check_broken_files
from solpi_doctor.checks.host.toolchain import check_toolchain
from solpi_doctor.checks.solpi.tools import check_tools
from solpi_doctor.checks.solpi.trials import check_trials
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
    if not facts.probe.has_started or not files:
        return findings
    # Pi's own parser has the last word on a file that had to parse for the candidate to load.
    return [
        found
        for found in findings
        if (found.code, found.severity) != (SOURCE_SYNTAX_ERROR.code, "error")
    ]


def check_for_solpi(facts: InstallFacts) -> list[Finding]:
    return _for_a_gate(unexpected_before_install(diagnose(facts, before_install=True)), facts, ())


def unexpected_before_install(findings: list[Finding]) -> list[Finding]:
    return [found for found in findings if found.code not in _EXPECTED_BEFORE_INSTALL]


def check_for_other(facts: InstallFacts, files: Collection[str]) -> list[Finding]:
    """Pi must start. An installed SoL-Pi's troubles count only where the candidate causes them."""
    host = [
        *run_check(check_toolchain, facts),
        *run_check(check_broken_files, facts.settings.broken),
        *run_check(check_startup, facts),
    ]
    places = [source_of(facts, file) for file in files]
    of_solpi = (
        [*run_check(check_tools, facts), *run_check(check_trials, facts)] if facts.solpi else []
    )
    # A lost tool or a failed trial with no known culprit may be the candidate's doing too.
    unexplained = [
        finding
        for finding in of_solpi
        if finding.severity == "error" and not finding.location and not _is_solpis_own(finding)
    ]

    def is_caused(finding: Finding) -> bool:
        named = {*finding.evidence, *(culprit.path for culprit in finding.culprits)}
        return finding.location in places or finding in unexplained or bool(named & set(files))

    others = (found for found in diagnose(facts) if found not in host)
    caused = (found for found in others if is_caused(found) or is_failed_check(found))
    relevant = (found for found in host if found.code != toolchain.PI_VERSION_UNTESTED.code)
    return _for_a_gate([*relevant, *caused, *run_check(check_claims, facts, files)], facts, files)


def _is_solpis_own(finding: Finding) -> bool:
    return finding.code == THEN_RUN_FALSE_SUCCESS.code


def _for_a_gate(
    findings: list[Finding], facts: InstallFacts, files: Collection[str]
) -> list[Finding]:
    """What the caller left out with --static is no warning. A candidate that throws is an error."""
    adjusted = []
    for finding in findings:
        if finding.code == TOOL_SURFACE_UNVERIFIED.code and facts.probe.outcome == "static":
            message = "With --static, nothing was loaded or tried: only files were checked."
            finding = finding.but(severity="info", message=message)
        elif finding.code == install.EXTENSION_RUNTIME_ERROR.code and finding.subject in files:
            finding = finding.but(severity="error") if finding.severity == "warning" else finding
        adjusted.append(finding)
    return adjusted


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
