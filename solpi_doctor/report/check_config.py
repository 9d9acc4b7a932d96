"""The report of `check-config`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.report.config_summary import ConfigSummary


class CheckConfigReport(ConfigSummary, Report):
    command: Literal["check-config"] = "check-config"
    # The file is JSON, and `--schema` refuses it. What SoL-Pi makes of it was not judged.
    refused_by_schema: bool = False
