"""The command that measures extensions."""

import typer

app = typer.Typer()
