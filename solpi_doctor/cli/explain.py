"""The command that explains codes and symptoms."""

import os
import re
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from solpi_doctor.cli import options
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import EVERYTHING, PROBE_HELP, only_from, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.pasting import shell_word

if TYPE_CHECKING:
    from solpi_doctor.report.explain import ExplainReport

app = typer.Typer()


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*EVERYTHING)
def explain(
    target: Target,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CODE|TEXT|-]",
            help="A reason code, a symptom or an error; - reads a pasted log from standard input.",
            show_default=False,
        ),
    ] = None,
    list_all: Annotated[bool, typer.Option("--list", help="List every reason code.")] = False,
    session: options.Session = None,
    all_projects: options.AllProjects = False,
    bundle: options.Bundle = None,
) -> Shown:
    """Explain a code, a symptom or a pasted error.

    With no argument, explain what is unresolved in `status`, which starts your Pi. With an
    argument and --from, the bundle's findings that match it come first.
    """
    from solpi_doctor.render.views.explain import view

    if bundle is not None:
        from solpi_doctor.commands import from_bundle
        from solpi_doctor.commands.explain import narrowed

        if list_all:
            raise UsageError("--list takes no --from.")
        only_from(target, session, all_projects)
        found = from_bundle.explain(bundle, with_solpi=target.with_solpi)
        if words:
            # The bundle says which causes are present, so every likely one is looked for.
            found = narrowed(found, _from_catalogue(words, list_all, every_code=True))
        return shown(found, view)
    if words or list_all:
        if session is not None:
            raise UsageError("--session goes with `explain` alone, without a code or a text.")
        return shown(_from_catalogue(words or [], list_all), view)
    from solpi_doctor.commands.explain_status import explain_status

    return shown(explain_status(target, session=session, all_projects=all_projects), view)


def _from_catalogue(words: list[str], list_all: bool, every_code: bool = False) -> "ExplainReport":
    from solpi_doctor.commands import explain as command

    if list_all and words:
        raise UsageError("--list takes no code or text.")
    if list_all:
        return command.list_codes()
    if len(words) == 1 and _is_path(words[0]):
        raise UsageError(
            "That looks like a file. For a log, use `solpi-doctor explain - < "
            f"{shell_word(words[0])}`; for a bundle, --from; for a session, --session."
        )
    most = None if every_code else command.MOST_CODES
    if words != ["-"]:
        return command.explain(" ".join(words), most)
    if sys.stdin is None:
        raise UsageError("Standard input is closed, so `explain -` has nothing to read.")
    if sys.stdin.isatty():
        print("Paste the text, then press Ctrl-D on an empty line.", file=sys.stderr)
    return command.explain_stream(sys.stdin.buffer, most)


def _is_path(word: str) -> bool:
    if re.fullmatch(r"[.~]*/[^\s:]+|\S+\.(?:log|txt|jsonl)", word):
        return True
    return re.search(r"[./\\]", word) is not None and os.path.isfile(word)
