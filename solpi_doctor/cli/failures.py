"""How wrong usage, and a fault in the doctor itself, end: a message, a document and a status."""

import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Literal

import typer

from solpi_doctor.cli.reporting import write, write_to
from solpi_doctor.render.formats import Format, render
from solpi_doctor.system.errors import UsageError

_DOCUMENTS = (Format.JSON, Format.JUNIT, Format.GITHUB, Format.MARKDOWN)


def exit_status_of(run: Callable[[], int | None], words: list[str]) -> int:
    try:
        return run() or 0
    except UsageError as error:
        _tell("usage", str(error), words)
        return 2
    except typer.TyperException as error:
        _tell("usage", f"{error.format_message()} See --help.", words)
        return 2
    except Exception as error:
        _tell("internal", f"The doctor itself failed: {_described(error)}", words)
        return 3


def _described(error: Exception) -> str:
    """Enough for a bug report. Other errors' own text can quote a log, so it stays out."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    detail = f" ({error.strerror})" if isinstance(error, OSError) else ""
    module = frame.filename.rpartition("solpi_doctor")[2]
    return f"{type(error).__name__}{detail} in {frame.name}, {module}:{frame.lineno}."


def _tell(kind: Literal["usage", "internal"], message: str, words: list[str]) -> None:
    from solpi_doctor.render.wording import inert
    from solpi_doctor.report.base import Failure, FailureReport
    from solpi_doctor.system.secrets import scrub
    from solpi_doctor.system.text import printable

    message = scrub(message)
    with suppress(OSError):
        write_to(sys.stderr, inert(f"solpi-doctor: {printable(message)}") + "\n")
    # What failed may be the renderer, or stdout. The status still tells.
    with suppress(Exception):
        if output_format := _document_asked_for(words):
            report = FailureReport(command=words[0], error=Failure(kind=kind, message=message))
            write(render(report, output_format))


def _document_asked_for(words: list[str]) -> Format | None:
    """Read from the raw words, because parsing them may be what failed."""
    own = list(takewhile(lambda word: word != "--", words))
    if "--json" in own:
        return Format.JSON
    spelled = {*own, *map("=".join, pairwise(own))}
    return next((one for one in _DOCUMENTS if f"--format={one}" in map(str.lower, spelled)), None)
