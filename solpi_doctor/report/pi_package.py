"""The report of `pi-package`."""

from typing import Literal

from solpi_doctor.report.base import Report


class PiPackageReport(Report):
    """`path` is the folder to give to `pi install`."""

    command: Literal["pi-package"] = "pi-package"
    path: str
