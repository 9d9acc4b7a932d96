"""The command that finds a cure and tries it."""

import typer

app = typer.Typer()
