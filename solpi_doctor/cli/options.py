"""Options that several commands share."""

from typing import Annotated

from typer import Option

Session = Annotated[
    str | None,
    Option("--session", metavar="ID|FILE", help="A session's id, a unique prefix, or its log."),
]
AllProjects = Annotated[
    bool, Option("--all-projects", help="Look at the sessions of every project.")
]
Bundle = Annotated[
    str | None,
    Option("--from", metavar="FILE", help="Read the facts from a bundle, not from this machine."),
]
Bundles = Annotated[
    list[str] | None,
    Option(
        "--from",
        metavar="FILE|FOLDER",
        help="Read a bundle, not this machine. Several, or a folder of them, are grouped by cause.",
    ),
]
