"""Commands about the install as it is now."""

from typing import TYPE_CHECKING, Annotated

import typer

from solpi_doctor.cli.options import AllProjects, Bundle, Session
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import EVERYTHING, PROBE, PROBE_HELP, only_from, targeting
from solpi_doctor.pi.target import Target

if TYPE_CHECKING:
    from solpi_doctor.report.base import Report

app = typer.Typer()


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*PROBE)
def doctor(target: Target, bundle: Bundle = None) -> "Report":
    """Is this install sound now? (the default command)"""
    if bundle is not None:
        from solpi_doctor.commands import from_bundle

        only_from(target)
        return from_bundle.doctor(bundle)
    from solpi_doctor.commands.doctor import doctor

    return doctor(target)


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*PROBE)
def graph(target: Target, bundle: Bundle = None) -> "Report":
    """Show the load order, and who wins each tool."""
    if bundle is not None:
        from solpi_doctor.commands import from_bundle

        only_from(target)
        return from_bundle.graph(bundle)
    from solpi_doctor.commands.graph import graph

    return graph(target)


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*EVERYTHING)
def bundle(
    target: Target,
    out: Annotated[str, typer.Option(metavar="FILE", help="The file to create.")],
    session: Session = None,
    all_projects: AllProjects = False,
) -> "Report":
    """Write one redacted file for support.

    doctor, status, explain, evidence and graph read it with --from. It is written whatever the
    findings are, and the exit status is that of the findings.
    """
    from solpi_doctor.commands.bundle import bundle

    return bundle(target, out, session, all_projects)
