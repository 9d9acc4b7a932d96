"""The command that names the Pi package."""

import os
from functools import partial

import typer

from solpi_doctor.cli.reporting import Output, Streaming, reporting, write
from solpi_doctor.cli.targeting import targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.formats import Format
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog='To install it: pi install "$(solpi-doctor pi-package)"')
@reporting
@targeting()
def pi_package(target: Target, output: Output) -> Shown | Streaming:
    """Print the folder of the Pi package that adds /sol."""
    from solpi_doctor.commands.pi_package import pi_package
    from solpi_doctor.render.views.pi_package import view

    report = pi_package()
    if output.format is Format.TEXT:
        return partial(_print_bare, report.path)
    return shown(report, view)


def _print_bare(path: str, _: Output) -> int:
    """For a shell to substitute, so nothing is wrapped, shortened or escaped."""
    write(os.fsencode(path) + b"\n")
    return 0
