"""The report of `check-config`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.report.config_summary import ConfigSummary


class CheckConfigReport(ConfigSummary, Report):
    command: Literal["check-config"] = "check-config"
