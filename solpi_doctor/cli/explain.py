"""The command that explains codes and symptoms."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from solpi_doctor.cli import options
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.system.errors import UsageError

if TYPE_CHECKING:
    from solpi_doctor.report.base import Report

app = typer.Typer()


@app.command()
@reporting
def explain(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[CODE|TEXT|-]",
            help="A reason code, a symptom or an error; - reads a pasted log from standard input.",
            show_default=False,
        ),
    ] = None,
    list_all: Annotated[bool, typer.Option("--list", help="List every reason code.")] = False,
    project: options.Project = None,
    agent_dir: options.AgentDir = None,
    session_dir: options.SessionDir = None,
    session: options.Session = None,
    all_projects: options.AllProjects = False,
    static: Annotated[bool, typer.Option("--static", help="Start no Pi.")] = False,
) -> "Report":
    """Explain a code, a symptom or a pasted error.

    With no argument, explain what is unresolved in `status`. That starts your Pi and runs its
    extensions, outside any sandbox, unless you pass --static.
    """
    if words or list_all:
        if session is not None:
            raise UsageError("--session goes with `explain` alone, without a code or a text.")
        return _from_catalogue(words or [], list_all)
    from solpi_doctor.commands.explain_status import explain_status
    from solpi_doctor.pi.target import Target

    target = Target(project=project, agent_dir=agent_dir, session_dir=session_dir, static=static)
    return explain_status(target, session=session, all_projects=all_projects)


def _from_catalogue(words: list[str], list_all: bool) -> "Report":
    from solpi_doctor.commands import explain as command

    if list_all and words:
        raise UsageError("--list takes no code or text.")
    if list_all:
        return command.list_codes()
    if words != ["-"]:
        return command.explain(" ".join(words))
    if sys.stdin is None:
        raise UsageError("Standard input is closed, so `explain -` has nothing to read.")
    if sys.stdin.isatty():
        print("Paste the text, then press Ctrl-D on an empty line.", file=sys.stderr)
    return command.explain_stream(sys.stdin.buffer)
