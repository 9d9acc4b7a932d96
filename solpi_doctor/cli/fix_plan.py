"""The command that finds a cure and tries it."""

from typing import Annotated

import typer
from typer import Option

from solpi_doctor.cli.progress import progress_line
from solpi_doctor.cli.reporting import Output, reporting
from solpi_doctor.cli.targeting import LIVE, LIVE_HELP, targeting
from solpi_doctor.examine.budget import DEFAULT_STARTS
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=LIVE_HELP)
@reporting
@targeting(*LIVE)
def fix_plan(
    target: Target,
    output: Output,
    out: Annotated[
        str | None, Option(metavar="FILE", help="Write the edits to this new file, as a patch.")
    ] = None,
    keep: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Take nothing from this package, extension or mechanism."),
    ] = None,
    budget: Annotated[
        int, Option(metavar="STARTS", help="Stop after this many starts of Pi.")
    ] = DEFAULT_STARTS,
) -> Shown:
    """Which change makes this install sound?

    The plan is tried in a temp folder before it is shown, and none of your files is changed.
    With --strict it clears warnings too. Exit 0: no error is left.
    """
    from solpi_doctor.commands.fix_plan import fix_plan
    from solpi_doctor.render.views.fix_plan import view

    with progress_line("Looking for a plan: start") as progress:
        report = fix_plan(
            target,
            out,
            keep or (),
            budget=budget,
            counts=output.counts,
            refuse_typos=output.refuse_typos,
            progress=progress,
        )
    return shown(report, view)
