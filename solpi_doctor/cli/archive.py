"""Commands about archived objects."""

import typer

app = typer.Typer()
