"""The command that checks sol-pi.json."""

from typing import Annotated

import typer

from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import FILES, PI_FLAGS_HELP, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()


@app.command(epilog=PI_FLAGS_HELP)
@reporting
@targeting(*FILES)
def check_config(
    target: Target,
    config: Annotated[
        str | None, typer.Option(metavar="PATH", help="This file, and not the effective one.")
    ] = None,
    require_all_enabled: Annotated[
        bool, typer.Option("--require-all-enabled", help="Fail when a mechanism is off.")
    ] = False,
    schema: Annotated[
        str | None, typer.Option(metavar="FILE", help="Judge by this JSON Schema instead.")
    ] = None,
) -> Shown:
    """Is sol-pi.json valid, and what takes effect?

    Needs neither Node nor Pi.
    """
    from solpi_doctor.commands.check_config import check_config
    from solpi_doctor.render.views.check_config import view

    return shown(
        check_config(target, config, require_all_enabled=require_all_enabled, schema=schema), view
    )
