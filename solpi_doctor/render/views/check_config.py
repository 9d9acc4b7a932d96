import json
from collections.abc import Iterable, Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.render.view import Section, View
from solpi_doctor.render.wording import unless_failing
from solpi_doctor.report.check_config import CheckConfigReport
from solpi_doctor.report.config_summary import ConfigSummary
from solpi_doctor.solpi.config.file import MECHANISMS


def view(report: CheckConfigReport) -> View:
    values = report.effective_config
    if report.refused_by_schema:
        headline = "The config does not meet the schema"
    elif values is None:
        headline = why_no_config_applies(report.config, report.findings)
    else:
        count = sum(bool(values[key]) for key in MECHANISMS)
        state = "The config is valid" if report.config else "There is no config"
        headline = f"{state}: {count} of {len(MECHANISMS)} mechanisms on"
        headline = unless_failing(report, headline) if report.config else headline
    settings = [(key, json.dumps(value)) for key, value in (values or {}).items()]
    return View(headline, [Section("", list(config_rows(report))), Section("In effect", settings)])


def why_no_config_applies(path: str | None, findings: Iterable[Finding]) -> str:
    """SoL-Pi has no limit of size or depth, so it may accept a file that is past the doctor's."""
    for finding in findings:
        is_about_it = finding.location is not None and finding.location.path == path
        if is_about_it and finding.code == INPUT_TOO_LARGE.code:
            return "The config was not judged, so no mechanism is known to be on"
    return "The config is rejected, so every mechanism is off"


def config_rows(summary: ConfigSummary) -> Iterator[tuple[str, str]]:
    why = "" if summary.scope == "explicit" else f": {summary.scope_reason}"
    yield "Config", f"{summary.config or 'none'} ({summary.scope}{why})"
    if other := summary.other_config:
        changes = ", ".join(f"{key} {json.dumps(value)}" for key, value in other.would_set.items())
        effect = f"would set {changes}" if changes else "would change nothing"
        when = " once you trust the project" if other.used_if_trust_is_granted else ""
        effect = "is invalid" if other.effective_config is None else effect + when
        yield "Not read", f"{other.config} {effect}"
