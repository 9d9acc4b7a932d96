"""Commands about the install as it is now."""

from typing import TYPE_CHECKING

import typer

from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import NO_SANDBOX, PI_FLAGS_HELP, PROBE, targeting
from solpi_doctor.pi.target import Target

if TYPE_CHECKING:
    from solpi_doctor.report.base import Report

app = typer.Typer()

_PROBE_HELP = f"{NO_SANDBOX} --static runs none.\n\n{PI_FLAGS_HELP}"


@app.command(epilog=_PROBE_HELP)
@reporting
@targeting(*PROBE)
def doctor(target: Target) -> "Report":
    """Is this install sound now? Also runs when no command is given."""
    from solpi_doctor.commands.doctor import doctor

    return doctor(target)


@app.command(epilog=_PROBE_HELP)
@reporting
@targeting(*PROBE)
def graph(target: Target) -> "Report":
    """Show the load order, and who wins each tool."""
    from solpi_doctor.commands.graph import graph

    return graph(target)
