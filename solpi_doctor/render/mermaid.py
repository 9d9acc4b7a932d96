"""The report as a Mermaid diagram, drawn by the module of its command's name in `diagrams`."""

from importlib import import_module

from solpi_doctor.render.diagrams import label
from solpi_doctor.report.base import FailureReport, Report


def render(report: Report) -> str:
    if isinstance(report, FailureReport):
        lines = ["flowchart TD", f"  failure[{label(report.error.message)}]"]
    else:
        lines = list(
            import_module(f"solpi_doctor.render.diagrams.{report.command}").diagram(report)
        )
    return "\n".join(lines) + "\n"
