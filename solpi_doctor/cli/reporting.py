"""Turning a function that returns a report into a command that prints it."""

import inspect
import os
import sys
from collections.abc import Callable, Collection
from typing import Annotated, Any, TextIO

import typer

from solpi_doctor.cli.signatures import with_parameters
from solpi_doctor.render.formats import Format, render
from solpi_doctor.render.view import Shown
from solpi_doctor.system.errors import UsageError


def _output_options(
    *,
    output_format: Annotated[
        Format,
        typer.Option(
            "--format",
            metavar="FORMAT",
            case_sensitive=False,
            help="text, json, markdown, github or junit; mermaid for graph and trace.",
        ),
    ] = Format.TEXT,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")] = False,
    ignore: Annotated[
        list[str] | None,
        typer.Option("--ignore", metavar="CODE", help="Show this code, but do not count it."),
    ] = None,
) -> None:
    """Only the signature is used."""


def reporting(command: Callable[..., Shown]) -> Callable[..., None]:
    """Add the output options to `command`, print its report, and exit with its verdict."""
    return _with_output(command, has_diagram=False)


def drawing(command: Callable[..., Shown]) -> Callable[..., None]:
    """The same for a command that also has `--format mermaid`."""
    return _with_output(command, has_diagram=True)


def _with_output(command: Callable[..., Shown], *, has_diagram: bool) -> Callable[..., None]:
    def run(
        output_format: Format, as_json: bool, strict: bool, ignore: list[str] | None, **own: Any
    ) -> None:
        if as_json and output_format not in (Format.TEXT, Format.JSON):
            raise UsageError(f"--json contradicts --format {output_format}.")
        if output_format is Format.MERMAID and not has_diagram:
            raise UsageError("Only graph and trace have --format mermaid.")
        ignored = _known_codes(ignore or ())
        result = command(**own)
        report = result.report.judged(strict=strict, ignore=ignored)
        write(render(result.of(report), Format.JSON if as_json else output_format))
        raise typer.Exit(3 if report.failure() else int(not report.ok))

    parameters = [
        *inspect.signature(command).parameters.values(),
        *inspect.signature(_output_options).parameters.values(),
    ]
    return with_parameters(run, command, parameters)


def _known_codes(typed: Collection[str]) -> set[str]:
    if not typed:
        return set()
    from solpi_doctor.catalogue.codes import look_up

    return {look_up(code).code for codes in typed for code in codes.split(",")}


def write(document: str | bytes) -> None:
    write_to(sys.stdout, document)


def write_to(stream: TextIO | None, document: str | bytes) -> None:
    """A reader that stops early, as `head` does, changes neither the verdict nor stderr."""
    if stream is None:
        return
    if isinstance(document, str):
        document = document.encode(stream.encoding, "backslashreplace")
    try:
        stream.buffer.write(document)
        stream.buffer.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise
