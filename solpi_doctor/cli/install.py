"""Commands about the install as it is now."""

import typer

app = typer.Typer()
