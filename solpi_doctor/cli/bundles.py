"""Commands that write and read support bundles."""

from typing import Annotated

import typer

from solpi_doctor.cli.options import AllProjects, Session
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import EVERYTHING, PROBE_HELP, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*EVERYTHING)
def bundle(
    target: Target,
    out: Annotated[str, typer.Option(metavar="FILE", help="The file to create.")],
    session: Session = None,
    all_projects: AllProjects = False,
) -> Shown:
    """Write one redacted file for support.

    doctor, status, explain, evidence and graph read it with --from. It is written whatever the
    findings are, and the exit status is that of the findings.
    """
    from solpi_doctor.commands.bundle import bundle
    from solpi_doctor.render.views.bundle import view

    return shown(bundle(target, out, session, all_projects), view)


def doctor_from(paths: list[str]) -> Shown:
    from solpi_doctor.commands import from_bundle
    from solpi_doctor.render.views.doctor import view

    return shown(from_bundle.doctor(paths[-1]), view)
