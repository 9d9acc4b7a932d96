"""`selftest`: do the mechanisms really work here?"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.diagnosis import diagnose, mechanisms_of
from solpi_doctor.checks.fidelity import is_verified
from solpi_doctor.checks.selftest import cast_of, check_completeness, with_trials
from solpi_doctor.examine.selftest import Selftest, run_selftest
from solpi_doctor.examine.survey import Survey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.trial import Trial
from solpi_doctor.pi.target import Target
from solpi_doctor.report.selftest import SelftestReport
from solpi_doctor.solpi.config.file import OCC, REDUCER
from solpi_doctor.system.errors import UsageError

__all__ = ["selftest"]


def selftest(
    target: Target, *, all_mechanisms: bool = False, allow_foreign_tools: bool = False
) -> SelftestReport:
    """Runs the user's extensions and calls SoL-Pi's tools, on a stage."""
    survey = replace(Survey.of(target), all_mechanisms=all_mechanisms)
    result = exercise(survey, allow_foreign_tools)
    return selftest_report(result, diagnose(result.facts))


def exercise(survey: Survey, allow_foreign_tools: bool) -> Selftest:
    if survey.target.static:
        raise UsageError("A selftest has to start Pi, so it cannot be static.")
    return run_selftest(survey, partial(cast_of, allow_foreign=allow_foreign_tools))


def selftest_report(result: Selftest, findings: Sequence[Finding]) -> SelftestReport:
    facts, trials = result.facts, result.trials
    gaps = check_completeness(facts, trials, result.without_session)
    return SelftestReport(
        findings=(*with_trials(findings, facts, trials), *gaps),
        complete=not gaps and is_verified(facts),
        pi_version=facts.toolchain.pi_version,
        mechanisms={
            key: mechanism.model_copy(update={"ran": _worked(key, trials)})
            for key, mechanism in mechanisms_of(facts).items()
        },
        trials=trials,
        without_session=result.without_session,
        notes=tuple(_notes(facts)),
    )


def _worked(key: str, trials: Sequence[Trial]) -> bool | None:
    results = {trial.result for trial in trials if trial.mechanism == key}
    return False if "failed" in results else (results == {"passed"}) or None


def _notes(facts: InstallFacts) -> Iterator[str]:
    if facts.is_on(REDUCER):
        yield "The scripted model stood in for the reducer. Your real route was not called."
    if facts.is_on(OCC):
        yield "OCC ran with a cacheWriteReadRatio of 1 and Pi's default compaction settings."
