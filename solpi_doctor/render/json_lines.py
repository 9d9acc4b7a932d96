"""The report as one line of JSON."""

from solpi_doctor.render import json_document
from solpi_doctor.report.base import Report


def json_line(report: Report) -> str:
    # A JSON string holds no raw line break, so each one is only layout.
    return "".join(map(str.lstrip, json_document.render(report).split("\n"))) + "\n"
