"""The command that measures extensions."""

import typer

from solpi_doctor.cli.options import Bundle
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import LIVE, LIVE_HELP, only_from, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=LIVE_HELP)
@reporting
@targeting(*LIVE)
def profile(target: Target, bundle: Bundle = None) -> Shown:
    """Why is Pi slow to start, and why is every request so big?

    If Pi has to compile an extension, it is started twice, and both figures are shown.
    """
    from solpi_doctor.render.views.profile import view

    if bundle is not None:
        from solpi_doctor.commands import from_bundle

        only_from(target)
        return shown(from_bundle.profile(bundle), view)
    from solpi_doctor.commands.profile import profile

    return shown(profile(target), view)
