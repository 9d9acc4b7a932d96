"""The output formats, each loaded only when it is asked for."""

from enum import StrEnum
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from solpi_doctor.render.view import Shown


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"
    GITHUB = "github"
    JUNIT = "junit"
    MERMAID = "mermaid"


def render(shown: "Shown", output_format: Format, *, verbose: bool = False) -> str:
    report = shown.report
    match output_format:
        case Format.TEXT:
            from solpi_doctor.render import text

            return text.render(report, shown.view(), verbose=verbose)
        case Format.JSON:
            from solpi_doctor.render import json_document

            return json_document.render(report)
        case Format.MARKDOWN:
            from solpi_doctor.render import markdown

            return markdown.render(report, shown.view())
        case Format.GITHUB:
            from solpi_doctor.render import github

            return github.render(report, shown.view())
        case Format.JUNIT:
            from solpi_doctor.render import junit

            return junit.render(report, shown.view())
        case Format.MERMAID:
            return "".join(f"{line}\n" for line in shown.diagram())
