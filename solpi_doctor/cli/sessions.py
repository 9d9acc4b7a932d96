"""Commands that read session logs."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from solpi_doctor.cli.options import AgentDir, AllProjects, Project, Session, SessionDir
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.pi.target import Target

if TYPE_CHECKING:
    from solpi_doctor.report.base import Report

app = typer.Typer()

_MOST = 10**9


@app.command()
@reporting
def status(
    project: Project = None,
    agent_dir: AgentDir = None,
    session_dir: SessionDir = None,
    session: Session = None,
    all_projects: AllProjects = False,
    static: Annotated[bool, Option("--static", help="Start no Pi and run no extension.")] = False,
) -> "Report":
    """Is each mechanism enabled and reachable, and what did it do in the latest session?"""
    from solpi_doctor.commands.status import status

    target = Target(project=project, agent_dir=agent_dir, session_dir=session_dir, static=static)
    return status(target, session, all_projects)


@app.command()
@reporting
def sessions(
    project: Project = None,
    agent_dir: AgentDir = None,
    session_dir: SessionDir = None,
    session: Session = None,
    all_projects: AllProjects = False,
    limit: Annotated[int, Option(min=1, max=_MOST, metavar="N", help="Show this many.")] = 20,
    offset: Annotated[int, Option(min=0, max=_MOST, metavar="N", help="Skip this many.")] = 0,
    only_errors: Annotated[
        bool, Option("--only-errors", help="Only those in which something failed.")
    ] = False,
    model: Annotated[
        str | None, Option(metavar="NAME", help="Only those with a model whose name has this.")
    ] = None,
) -> "Report":
    """List the sessions, the last active first, and the Pis that are running."""
    from solpi_doctor.commands.sessions import sessions

    return sessions(
        Target(project=project, agent_dir=agent_dir, session_dir=session_dir),
        session=session,
        all_projects=all_projects,
        limit=limit,
        offset=offset,
        only_errors=only_errors,
        model=model,
    )


@app.command()
@reporting
def trace(
    evidence: Annotated[
        str | None,
        Argument(metavar="[ID]", help="A tool call, object or entry to follow both ways."),
    ] = None,
    project: Project = None,
    agent_dir: AgentDir = None,
    session_dir: SessionDir = None,
    session: Session = None,
    all_projects: AllProjects = False,
    pid: Annotated[
        int | None, Option("--pid", metavar="PID", help="The likely session of this running Pi.")
    ] = None,
    types: Annotated[
        list[str] | None,
        Option(
            "--type",
            metavar="TYPES",
            help="Only these, separated by commas: prompt, request, call, then_run, pack, recall, "
            "reducer, plan, compaction, error.",
        ),
    ] = None,
    search: Annotated[
        str | None, Option(metavar="TEXT", help="Only events with this in their ids, code or text.")
    ] = None,
    limit: Annotated[int | None, Option(min=1, metavar="N", help="Only the last N events.")] = None,
    content: Annotated[
        bool, Option("--content", help="Show the transcript; with --json, the raw entries too.")
    ] = False,
) -> "Report":
    """Show one session's timeline, or follow one piece of evidence through it."""
    from solpi_doctor.commands.trace import trace

    return trace(
        Target(project=project, agent_dir=agent_dir, session_dir=session_dir),
        evidence,
        session=session,
        pid=pid,
        all_projects=all_projects,
        types=types or (),
        search=search,
        limit=limit,
        content=content,
    )


@app.command()
@reporting
def search(
    text: Annotated[str, Argument(help="Literal text, in any letter case.")],
    project: Project = None,
    agent_dir: AgentDir = None,
    session_dir: SessionDir = None,
    session: Session = None,
    all_projects: AllProjects = False,
    limit: Annotated[int, Option(min=1, max=_MOST, metavar="N", help="Stop at N hits.")] = 50,
) -> "Report":
    """Search transcripts and archived objects. The excerpts are content: mind where they go."""
    from solpi_doctor.commands.search import search

    target = Target(project=project, agent_dir=agent_dir, session_dir=session_dir)
    return search(target, text, session=session, all_projects=all_projects, limit=limit)
