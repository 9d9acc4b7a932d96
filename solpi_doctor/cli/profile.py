"""The command that measures extensions."""

import typer

from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import LIVE, LIVE_HELP, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=LIVE_HELP)
@reporting
@targeting(*LIVE)
def profile(target: Target) -> Shown:
    """What does each extension cost at start, on a prompt and in each request?

    If Pi has to compile an extension, it is started twice, and both figures are shown.
    """
    from solpi_doctor.commands.profile import profile
    from solpi_doctor.render.views.profile import view

    return shown(profile(target), view)
