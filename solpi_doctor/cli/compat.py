"""`compat`."""

from typing import Annotated

import typer
from typer import Argument, Option

from solpi_doctor.cli.gates import ShipsBy, announce
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import LIVE, PI_FLAGS_HELP, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=PI_FLAGS_HELP)
@reporting
@targeting(*LIVE)
def compat(
    target: Target,
    pis: Annotated[
        list[str], Argument(metavar="PI...", help="A Pi's path, a version, or `latest`.")
    ],
    candidate: Annotated[
        str | None,
        Option(
            metavar="DIR",
            help="A checkout, a tarball or npm:NAME[@VERSION], tried as if installed.",
        ),
    ] = None,
    cache: Annotated[
        str | None, Option(metavar="DIR", help="Keep fetched Pis here, and use them again.")
    ] = None,
    all_mechanisms: Annotated[
        bool, Option("--all-mechanisms", help="Turn all four of SoL-Pi's on, for this run alone.")
    ] = False,
    allow_foreign_tools: Annotated[
        bool,
        Option("--allow-foreign-tools", help="Let trials call tools that another extension owns."),
    ] = False,
    ships_by: ShipsBy = None,
) -> Shown:
    """Do my packages, or this checkout, work on these Pis?

    Each is judged against the installed Pi. A version is fetched by your npm, with scripts off.
    Each Pi is then started offline, with your extensions.
    """
    from solpi_doctor.commands.compat import compat
    from solpi_doctor.render.views.compat import view

    report = compat(
        target,
        pis,
        candidate=candidate,
        cache=cache,
        all_mechanisms=all_mechanisms,
        allow_foreign_tools=allow_foreign_tools,
        ships_by=ships_by,
        announce=announce,
    )
    return shown(report, view)
