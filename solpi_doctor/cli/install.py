"""Commands about the install as it is now."""

from typing import Annotated

import typer

from solpi_doctor.cli.bundles import doctor_from
from solpi_doctor.cli.options import Bundle, Bundles
from solpi_doctor.cli.reporting import drawing, reporting
from solpi_doctor.cli.targeting import PROBE, PROBE_HELP, only_from, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown
from solpi_doctor.system.errors import UsageError

app = typer.Typer()


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*PROBE)
def doctor(
    target: Target,
    bundles: Bundles = None,
    without_solpi: Annotated[
        bool,
        typer.Option(
            "--without-solpi", help="You do not use SoL-Pi: check only Pi and your extensions."
        ),
    ] = False,
) -> Shown:
    """Is this install sound now? (the default command)"""
    if bundles:
        only_from(target)
    if bundles and not without_solpi:
        return doctor_from(bundles)
    from solpi_doctor.commands.doctor import doctor, doctor_report
    from solpi_doctor.render.views.doctor import view

    if not bundles:
        return shown(doctor(target, without_solpi=without_solpi), view)
    if len(bundles) > 1:
        raise UsageError("--without-solpi reads one bundle. For many, use --ignore.")
    from solpi_doctor.bundle.reading import read_bundle

    return shown(doctor_report(read_bundle(bundles[0]).install.but(with_solpi=False)), view)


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
        return shown(from_bundle.graph(bundle), view, diagram)
    from solpi_doctor.commands.graph import graph

    return shown(graph(target), view, diagram)
