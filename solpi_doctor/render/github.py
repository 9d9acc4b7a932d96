"""The report as GitHub Actions annotations, and one plain line with the verdict."""

import os
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding, Location
from solpi_doctor.render import wording
from solpi_doctor.render.view import View
from solpi_doctor.report.base import Report
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import printable

_IN_MESSAGE = str.maketrans({"%": "%25", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def render(report: Report, view: View) -> str:
    name = printable(f"solpi-doctor {report.command}")
    summary = wording.inert(printable(wording.summary(report, view)))
    lines = [_annotation(finding, report) for finding in report.findings]
    if not report.is_complete():
        lines.insert(0, _command("error", {"title": name}, summary))
    return "\n".join([*lines, f"{name}: {wording.verdict(report)}  {summary}", ""])


def _annotation(finding: Finding, report: Report) -> str:
    if report.fails_on(finding):
        level = "error"
    else:
        level = "warning" if finding.severity == "warning" and not finding.ignored else "notice"
    title = f"{finding.code} {finding.subject} {wording.marks(finding)}".strip()
    properties = {**_file_properties(finding.location), "title": title}
    return _command(level, properties, "\n".join(wording.plain_lines(finding)))


def _file_properties(location: Location | None) -> dict[str, object]:
    """GitHub can place an annotation only on a path relative to the workspace."""
    for root in _workspace_paths():
        if location and is_within(location.path, root):
            file = PurePath(location.path).relative_to(root).as_posix()
            properties = {"file": file, "line": location.line, "col": location.column}
            return {key: value for key, value in properties.items() if value}
    return {}


def _workspace_paths() -> tuple[str, ...]:
    try:
        workspace = os.environ.get("GITHUB_WORKSPACE") or os.getcwd()
        return workspace, os.path.realpath(workspace)
    except FileNotFoundError:
        # The current folder was deleted, so no file lies in it.
        return ()


def _command(level: str, properties: dict[str, object], message: str) -> str:
    listed = ",".join(
        f"{key}={wording.inert(printable(str(value)).translate(_IN_PROPERTY))}"
        for key, value in properties.items()
    )
    return f"::{level} {listed}::{message.translate(_IN_MESSAGE)}"
