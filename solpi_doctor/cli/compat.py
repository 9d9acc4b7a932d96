"""The command that tries other Pis."""

import typer

app = typer.Typer()
