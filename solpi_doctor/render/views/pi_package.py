from solpi_doctor.render.view import View
from solpi_doctor.report.pi_package import PiPackageReport


def view(report: PiPackageReport) -> View:
    return View(f"The Pi package that adds /sol is in {report.path}", listing=True)
