"""The command that explains codes and symptoms."""

import typer

app = typer.Typer()
