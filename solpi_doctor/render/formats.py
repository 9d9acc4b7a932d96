"""The output formats, each loaded only when it is asked for."""

from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solpi_doctor.report.base import Report


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"
    JUNIT = "junit"
    MERMAID = "mermaid"


def render(report: "Report", output_format: Format) -> str:
    module = "json_document" if output_format is Format.JSON else output_format.value
    rendered: str = import_module(f"solpi_doctor.render.{module}").render(report)
    return rendered
