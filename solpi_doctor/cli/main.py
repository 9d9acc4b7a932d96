"""The entry point: the command table, and how each kind of failure ends."""

import sys

import typer

from solpi_doctor.cli import archive, config, explain, install, sessions
from solpi_doctor.system.errors import UsageError

app = typer.Typer(pretty_exceptions_enable=False)
for group in (install, config, sessions, archive, explain):
    app.add_typer(group.app)


@app.callback()
def _root() -> None:
    """Diagnose Pi and SoL-Pi."""


def main() -> None:
    try:
        app(prog_name="solpi-doctor")
    except UsageError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
