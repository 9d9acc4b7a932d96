"""The report of `bundle`."""

from typing import Literal

from solpi_doctor.report.base import Report


class BundleReport(Report):
    """Its findings are those that the file will give support. They never keep it unwritten."""

    command: Literal["bundle"] = "bundle"
    path: str
    bytes: int
    format_version: int
    session: str | None
    holds: tuple[str, ...]
    leaves_out: tuple[str, ...]
