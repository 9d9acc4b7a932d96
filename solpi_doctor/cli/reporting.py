"""Turning a function that returns a report into a command that prints it."""

import errno
import inspect
import os
import sys
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TextIO

import typer

from solpi_doctor.cli.signatures import with_parameters
from solpi_doctor.render.formats import Format, render
from solpi_doctor.render.view import Shown
from solpi_doctor.system.errors import UsageError

if TYPE_CHECKING:
    from solpi_doctor.catalogue.culprit import Culprit
    from solpi_doctor.catalogue.finding import Finding

IGNORE_VARIABLE = "SOLPI_DOCTOR_IGNORE"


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
    verbose: Annotated[
        bool, typer.Option("--verbose", "-v", help="In text, list the info findings too.")
    ] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit 1 on a warning too.")] = False,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            "--ignore",
            metavar="CODE[:NAME]",
            help="Show this code, but do not count it; NAME limits that to one extension. "
            f"${IGNORE_VARIABLE} can hold a list, with commas.",
        ),
    ] = None,
) -> None:
    """Only the signature is used."""


@dataclass(frozen=True)
class Output:
    """What the output options ask for. A command with a parameter `output` is given it."""

    format: Format
    strict: bool
    # Each is CODE, or CODE:NAME for one extension.
    ignored: Collection[str]
    verbose: bool = False
    # Each NAME that was typed. The variable's are for any install, so none of them is a typo.
    typed_names: Collection[str] = ()

    def refuse_typos(self, examined: Sequence["Culprit"]) -> None:
        from solpi_doctor.catalogue.culprit import refuse_typo

        for name in self.typed_names:
            refuse_typo("--ignore", name, examined)

    def counts(self, finding: "Finding") -> bool:
        """Whether this finding makes the command fail."""
        from solpi_doctor.report.base import Report

        report = Report(command="", findings=(finding,))
        return not report.judged(strict=self.strict, ignore=self.ignored).ok


# For a command that prints report after report: it does so itself, and gives its exit status.
Streaming = Callable[[Output], int]


def reporting(command: Callable[..., Shown | Streaming]) -> Callable[..., None]:
    """Add the output options to `command`, print its report, and exit with its verdict."""
    return _with_output(command, has_diagram=False)


def drawing(command: Callable[..., Shown]) -> Callable[..., None]:
    """The same for a command that also has `--format mermaid`."""
    return _with_output(command, has_diagram=True)


def _with_output(
    command: Callable[..., Shown | Streaming], *, has_diagram: bool
) -> Callable[..., None]:
    own_parameters = dict(inspect.signature(command).parameters)
    wants_output = own_parameters.pop("output", None) is not None

    def run(
        output_format: Format,
        as_json: bool,
        verbose: bool,
        strict: bool,
        ignore: list[str] | None,
        **own: Any,
    ) -> None:
        if as_json and output_format not in (Format.TEXT, Format.JSON):
            raise UsageError(f"--json contradicts --format {output_format}.")
        if output_format is Format.MERMAID and not has_diagram:
            raise UsageError("Only graph and trace have --format mermaid.")
        typed = [entry.strip() for words in ignore or () for entry in words.split(",")]
        ignored = _to_ignore(typed)
        names = [name for entry in typed if (name := entry.partition(":")[2])]
        output = Output(Format.JSON if as_json else output_format, strict, ignored, verbose, names)
        result = command(**own, output=output) if wants_output else command(**own)
        if not isinstance(result, Shown):
            raise typer.Exit(result(output))
        output.refuse_typos(result.report.examined)
        report = result.report.judged(strict=strict, ignore=ignored)
        write(render(result.of(report), output.format, verbose=verbose))
        raise typer.Exit(report.exit_status)

    shared = inspect.signature(_output_options).parameters
    return with_parameters(run, command, [*own_parameters.values(), *shared.values()])


def _to_ignore(typed: Collection[str]) -> set[str]:
    entries = [*typed, *filter(str.strip, os.environ.get(IGNORE_VARIABLE, "").split(","))]
    if not entries:
        return set()
    from solpi_doctor.catalogue.codes import look_up

    parts = (entry.strip().partition(":") for entry in entries)
    return {look_up(code).code + colon + name for code, colon, name in parts}


def write(document: str | bytes) -> None:
    write_to(sys.stdout, document)


def write_to(stream: TextIO | None, document: str | bytes) -> None:
    """A reader that stops early, as `head` does, changes neither the verdict nor stderr."""
    if stream is None:
        return
    if isinstance(document, str):
        # Windows would give a pipe or a file a code page that lacks most letters.
        encoding = "utf-8" if sys.platform == "win32" else stream.encoding
        document = document.encode(encoding, "backslashreplace")
    try:
        stream.buffer.write(document)
        stream.buffer.flush()
    except OSError as error:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        is_closed_on_windows = sys.platform == "win32" and error.errno == errno.EINVAL
        if not (isinstance(error, BrokenPipeError) or is_closed_on_windows):
            raise
