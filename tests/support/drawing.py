"""Drawing a report in this process, with the view that the command line gives it."""

from importlib import import_module

from solpi_doctor.render import formats
from solpi_doctor.render.view import View, shown
from solpi_doctor.report.base import FailureReport


def render(report, output_format):
    name = report.command.replace("-", "_")

    def view(report):
        if isinstance(report, FailureReport):
            return View(report.error.message)
        return import_module(f"solpi_doctor.render.views.{name}").view(report)

    def diagram(report):
        return import_module(f"solpi_doctor.render.diagrams.{name}").diagram(report)

    return formats.render(shown(report, view, diagram), output_format)
