"""How wrong usage, and a fault in the doctor itself, end: a message, a document and a status."""

import sys
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise, takewhile
from typing import Any, Literal

import typer

from solpi_doctor.cli.reporting import write, write_to
from solpi_doctor.cli.targeting import takes_pi_flags
from solpi_doctor.render.formats import Format, render
from solpi_doctor.render.view import View, shown
from solpi_doctor.system.errors import UsageError, described

_DOCUMENTS = (Format.JSON, Format.JUNIT, Format.GITHUB, Format.MARKDOWN)


def exit_status_of(run: Callable[[], int | None], words: list[str]) -> int:
    try:
        return run() or 0
    except UsageError as error:
        _tell("usage", str(error), words)
        return 2
    except typer.TyperException as error:
        _tell("usage", _directed(error, words), words)
        return 2
    except Exception as error:
        _tell("internal", f"The doctor itself failed: {described(error)}", words)
        return 3


def _directed(error: typer.TyperException, words: list[str]) -> str:
    """The parser's complaint as a sentence, and what to type instead."""
    message = error.format_message()
    if not message.endswith((".", "?")):
        message += "."
    context = getattr(error, "ctx", None)
    if context is None:
        return f"{message} See --help."
    option = getattr(error, "option_name", None)
    is_extra = "unexpected extra argument" in message
    commands = context.find_root().command.commands
    late = next((word for word in words[2:] if word in commands), None)
    if (option or is_extra) and late and words[0] == "doctor" and words[1].startswith("-"):
        return f"Options follow the command: `solpi-doctor {late} [OPTIONS]`."
    if is_extra and words[0] == "check-config":
        return f"{message} To check one file, use `--config FILE`."
    if option and (flag := _flag_of_pi(option, words, context.command)):
        return (
            f"No such option: {flag}. Pi's flags go after `--`: "
            f"`solpi-doctor {words[0]} -- {flag}`."
        )
    return f"{message} See --help."


def _flag_of_pi(option: str, words: list[str], command: Any) -> str | None:
    from solpi_doctor.pi.flags import parse_flags

    # These two are the doctor's own elsewhere, which is the likelier meaning.
    if not takes_pi_flags(command) or option in ("--session", "--version"):
        return None
    is_long = option.startswith("--")
    # The parser reads -ne as -n and -e.
    flag = option if is_long else next((word for word in words if word.startswith(option)), option)
    flags, _ = parse_flags([flag, "value"])
    if is_long:
        return None if flag in flags.extension_flags else flag
    return flag if flag[1:].isalpha() and len(flag) < 5 and flag not in flags.not_applied else None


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
            if output_format is Format.JSON and "--follow" in words:
                from solpi_doctor.render.json_lines import json_line

                write(json_line(report))
            else:
                write(render(shown(report, lambda _: View(message)), output_format))


def _document_asked_for(words: list[str]) -> Format | None:
    """Read from the raw words, because parsing them may be what failed."""
    own = list(takewhile(lambda word: word != "--", words))
    if "--json" in own:
        return Format.JSON
    spelled = {*own, *map("=".join, pairwise(own))}
    return next(
        (kind for kind in _DOCUMENTS if f"--format={kind}" in map(str.lower, spelled)), None
    )
