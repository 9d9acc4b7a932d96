"""`pi-package`: where is the Pi package that adds `/sol`?"""

from pathlib import Path

from solpi_doctor.report.pi_package import PiPackageReport

__all__ = ["pi_package"]


def pi_package() -> PiPackageReport:
    return PiPackageReport(path=str(Path(__file__).parents[1] / "pi_package"))
