"""Commands about the install as it is now."""

import typer

from solpi_doctor.cli.bundles import doctor_from
from solpi_doctor.cli.options import Bundle, Bundles
from solpi_doctor.cli.reporting import drawing, reporting
from solpi_doctor.cli.targeting import PROBE, PROBE_HELP, only_from, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*PROBE)
def doctor(target: Target, bundles: Bundles = None) -> Shown:
    """Is this install sound now? (the default command)"""
    if bundles:
        only_from(target)
        return doctor_from(bundles, target.with_solpi)
    from solpi_doctor.commands.doctor import doctor
    from solpi_doctor.render.views.doctor import view

    return shown(doctor(target), view)


@app.command(epilog=PROBE_HELP)
@drawing
@targeting(*PROBE)
def graph(target: Target, bundle: Bundle = None) -> Shown:
    """Show the load order, and who wins each tool."""
    from solpi_doctor.render.diagrams.graph import diagram
    from solpi_doctor.render.views.graph import view

    if bundle is not None:
        from solpi_doctor.commands import from_bundle

        only_from(target)
        return shown(from_bundle.graph(bundle, with_solpi=target.with_solpi), view, diagram)
    from solpi_doctor.commands.graph import graph

    return shown(graph(target), view, diagram)
