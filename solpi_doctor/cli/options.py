"""Options that several commands share."""

from typing import Annotated

from typer import Option

Project = Annotated[
    str | None, Option("--project", metavar="DIR", help="The project. Default: the current folder.")
]
AgentDir = Annotated[
    str | None, Option("--agent-dir", metavar="DIR", help="Pi's agent folder. Default: as Pi's.")
]
SessionDir = Annotated[
    str | None, Option("--session-dir", metavar="DIR", help="Pi's session folder, if not its own.")
]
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
