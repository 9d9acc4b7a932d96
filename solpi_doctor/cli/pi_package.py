"""The command that names the Pi package."""

import typer

app = typer.Typer()
