from collections.abc import Iterator

from solpi_doctor.render.candidate_words import TRIED_AS, calls_made, formats_tried
from solpi_doctor.render.install_words import confinement_rows, mechanism_table, short_name
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.views.selftest import trial_cases, trial_sections
from solpi_doctor.render.wording import unless_failing
from solpi_doctor.report.claims import BUILTIN
from solpi_doctor.report.preflight import PreflightReport
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import counted


def view(report: PreflightReport) -> View:
    sections = [
        mechanism_table(report.mechanisms),
        Section("", [*_rows(report), *confinement_rows(report.probe)]),
    ]
    cases = trial_cases(report.trials, report)
    return View(
        _headline(report), [*sections, *trial_sections(report)], cases=cases, findings_last=True
    )


def _headline(report: PreflightReport) -> str:
    pi = f"Pi {report.pi_version}" if report.pi_version else "this host"
    candidate = report.candidate
    name = (candidate.name or short_name(candidate.path)) if candidate else "SoL-Pi"
    if report.without_solpi and not candidate:
        return unless_failing(
            report, f"{'The files show no error in' if report.static else 'No error shows on'} {pi}"
        )
    if not report.ok:
        return f"Do not install {name} on {pi} yet" if candidate else f"Not ready for SoL-Pi: {pi}"
    if report.static:
        has_doubts = any(finding.severity == "warning" for finding in report.findings)
        return f"The files show {'no error in' if has_doubts else 'nothing against'} {name} on {pi}"
    return f"{name} loads on {pi}" if candidate else f"{pi} is ready for SoL-Pi"


def _owner(loser: str) -> str:
    return "Pi" if loser == BUILTIN else short_name(loser)


def _rows(report: PreflightReport) -> Iterator[tuple[str, str]]:
    if candidate := report.candidate:
        read = counted(candidate.source_files, "source file")
        yield "Candidate", f"{candidate.path} ({read}), in {report.install_scope} scope"
        yield "Tried as", TRIED_AS[candidate.tried_as]
        if candidate.loaded:
            lost = (
                f"{contest.tool} to {short_name(contest.winner)}"
                for contest in candidate.would_lose
            )
            taken = (
                f"{contest.tool} from {_owner(contest.losers[0])}"
                for contest in candidate.would_take
            )
            yield "Would lose", ", ".join(lost) or "nothing"
            yield "Would take", ", ".join(taken) or "nothing"
            yield "Formats", formats_tried(candidate.formats)
            yield "Calls", calls_made(candidate.calls)
    if candidate.is_solpi if candidate else not report.without_solpi:
        yield "Config", report.config or "none yet, so all four mechanisms were judged"
    if report.load_order:
        yield "Load order", ", ".join(_load_order(report))


def _load_order(report: PreflightReport) -> Iterator[str]:
    """A package's files load one after another, so the candidate has one place."""
    folder = report.candidate.path if report.candidate else None
    own = [path for path in report.load_order or () if folder and is_within(path, folder)]
    for path in report.load_order or ():
        if path not in own[1:]:
            yield "the candidate" if path in own else short_name(path)
