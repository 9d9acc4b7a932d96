"""The policies of the gates."""

from collections.abc import Collection

from solpi_doctor.catalogue.finding import Finding, Severity
from solpi_doctor.catalogue.reasons import config, gates, install, toolchain
from solpi_doctor.catalogue.reasons.candidate import PI_API_MISSING
from solpi_doctor.catalogue.reasons.fusion import THEN_RUN_FALSE_SUCCESS
from solpi_doctor.checks.common.naming import source_of
from solpi_doctor.checks.diagnosis import is_failed_check
from solpi_doctor.checks.policies import CONFIG, OF_MECHANISMS, OF_PI, Policy, for_doctor, leave_out
from solpi_doctor.checks.registry import Subject
from solpi_doctor.install.facts import InstallFacts

# The gate's own finding says what was not tried.
LONG_FORM = Policy(("selftest",), (leave_out(gates.TRIAL_NOT_RUN),))
# A host is judged as a home for SoL-Pi, which it need not have yet.
BEFORE_SOLPI = CONFIG + Policy(
    (*OF_PI, *OF_MECHANISMS, "source", "preflight"), (leave_out(config.CONFIG_NOT_FOUND),)
)

_OF_ANY_CANDIDATE: tuple[Subject, ...] = ("source", "candidate", "preflight")
_PI_MUST_START: tuple[Subject, ...] = ("toolchain", "settings", "startup")


def is_complete(findings: Collection[Finding]) -> bool:
    return not any(
        finding.code == gates.GATE_INCOMPLETE.code or is_failed_check(finding)
        for finding in findings
    )


def for_selftest(facts: InstallFacts) -> Policy:
    return for_doctor(facts) + (LONG_FORM if facts.expects_solpi else Policy(("preflight",)))


def for_candidate(facts: InstallFacts, files: Collection[str]) -> Policy:
    """Pi must start. The install's other troubles count only where these files cause them."""
    places = [source_of(facts, file) for file in files]

    def rule(subject: Subject, finding: Finding) -> Severity | None:
        if finding.code == install.EXTENSION_RUNTIME_ERROR.code and finding.subject in files:
            return "error" if finding.severity == "warning" else finding.severity
        named = {*finding.evidence, *(culprit.path for culprit in finding.culprits)}
        is_caused = finding.location in places or not named.isdisjoint(files)
        is_asked = subject in (*_OF_ANY_CANDIDATE, *_PI_MUST_START)
        return (
            finding.severity if is_asked or is_caused or _may_be_anyones(subject, finding) else None
        )

    rules = (leave_out(toolchain.PI_VERSION_UNTESTED), rule)
    return for_doctor(facts) + Policy(_OF_ANY_CANDIDATE, rules)


def _may_be_anyones(subject: Subject, finding: Finding) -> bool:
    """A lost tool or a failed trial with no known culprit."""
    is_unexplained = finding.severity == "error" and not finding.location
    is_solpis_own = finding.code == THEN_RUN_FALSE_SUCCESS.code
    return subject in ("tools", "trials") and is_unexplained and not is_solpis_own


def for_compat(
    facts: InstallFacts, candidate: Collection[str] = (), known: Collection[str] | None = None
) -> Policy:
    """`candidate` are its files, and `known` the ids of the findings on the installed Pi."""

    def throws(_: Subject, finding: Finding) -> Severity:
        is_new = known is not None and finding.id not in known
        is_throw = finding.code == install.EXTENSION_RUNTIME_ERROR.code
        is_asked = is_throw and (is_new or finding.subject in candidate)
        return "error" if is_asked and finding.severity == "warning" else finding.severity

    # True of the machine whichever Pi runs, or answered better by the table.
    beside_the_point = leave_out(
        toolchain.PI_VERSION_UNTESTED,
        toolchain.PI_MULTIPLE_INSTALLS,
        toolchain.NPM_NOT_FOUND,
        install.SOLPI_NOT_INSTALLED,
        *(() if facts.solpi else (config.CONFIG_NOT_FOUND,)),
    )
    return for_doctor(facts) + Policy(
        ("source", "candidate", "compat"), (beside_the_point, _as_verdict, throws)
    )


def _as_verdict(_: Subject, finding: Finding) -> Severity:
    """`doctor` only warns of these while Pi still starts. In `compat` they are the question."""
    lacks_import = finding.code == PI_API_MISSING.code and finding.basis == "observed"
    is_asked = lacks_import or threw_at_start(finding)
    return "error" if is_asked and finding.severity == "warning" else finding.severity


def threw_at_start(finding: Finding) -> bool:
    return (finding.code, finding.about) == (install.EXTENSION_RUNTIME_ERROR.code, "session_start")
