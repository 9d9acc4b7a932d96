"""What each report shows besides its findings: one module per command, with a `view` function."""

from importlib import import_module

from solpi_doctor.render.view import View
from solpi_doctor.report.base import FailureReport, Report


def view_of(report: Report) -> View:
    if isinstance(report, FailureReport):
        return View(report.error.message)
    module = import_module(f"{__name__}.{report.command.replace('-', '_')}")
    view: View = module.view(report)
    return view
