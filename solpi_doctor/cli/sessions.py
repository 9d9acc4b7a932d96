"""Commands that read session logs."""

import typer

app = typer.Typer()
