from collections.abc import Iterator, Sequence

from solpi_doctor.install.trial import Trial
from solpi_doctor.render.install_words import MECHANISM_NAMES, confinement_rows
from solpi_doctor.render.view import Case, Section, View
from solpi_doctor.render.wording import unless_failing
from solpi_doctor.report.base import Report
from solpi_doctor.report.preflight import PreflightReport
from solpi_doctor.report.selftest import SelftestReport

_RESULTS = {"passed": "pass", "failed": "FAIL", "not-run": "not run"}


def view(report: SelftestReport) -> View:
    passed = sum(trial.result == "passed" for trial in report.trials)
    host = f" on Pi {report.pi_version}" if report.pi_version else ""
    if report.without_solpi:
        headline = unless_failing(report, f"SoL-Pi is not in use, so only a start was tried{host}")
    elif report.trials:
        score = f"{passed} of {len(report.trials)} trials passed{host}"
        headline = unless_failing(report, score) if passed == len(report.trials) else score
    else:
        headline = f"Nothing was tried{host}"
    return View(
        headline,
        [*trial_sections(report), Section("", confinement_rows(report.probe))],
        cases=trial_cases(report.trials, report),
        findings_last=True,
    )


def trial_cases(trials: Sequence[Trial], report: Report) -> list[Case]:
    def finding_of(trial: Trial) -> str | None:
        for finding in report.findings if trial.result == "failed" else ():
            if finding.subject == trial.mechanism and trial.name in finding.evidence:
                return finding.id
        return None

    return [
        Case(f"{trial.mechanism}: {trial.name}", trial.result, trial.detail, finding_of(trial))
        for trial in trials
    ]


def trial_sections(report: "SelftestReport | PreflightReport") -> list[Section]:
    rows = [
        (MECHANISM_NAMES[trial.mechanism], trial.name, _RESULTS[trial.result], trial.detail)
        for trial in report.trials
    ]
    return [
        Section("", rows),
        Section("With --no-session", list(_degradation(report.without_session))),
        Section("", [(note,) for note in report.notes]),
    ]


def _degradation(trials: Sequence[Trial]) -> Iterator[tuple[str, str]]:
    for key, name in MECHANISM_NAMES.items():
        own = [trial for trial in trials if trial.mechanism == key]
        flaw = next((trial for trial in own if trial.result != "passed"), None)
        if flaw:
            yield name, f"{'stops' if flaw.result == 'failed' else 'not run'}: {flaw.detail}"
        elif own:
            yield name, "still works"
