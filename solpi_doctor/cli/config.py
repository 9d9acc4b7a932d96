"""The command that checks sol-pi.json."""

import typer

app = typer.Typer()
