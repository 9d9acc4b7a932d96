"""Commands that read session logs."""

from functools import partial
from typing import Annotated

import typer
from typer import Argument, Option

from solpi_doctor.cli.options import AllProjects, Bundle, Session
from solpi_doctor.cli.reporting import Streaming, drawing, reporting
from solpi_doctor.cli.targeting import EVERYTHING, PROBE_HELP, SESSIONS, only_from, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown
from solpi_doctor.system.errors import UsageError

app = typer.Typer()

_MOST = 10**9


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*EVERYTHING)
def status(
    target: Target,
    session: Session = None,
    all_projects: AllProjects = False,
    since: Annotated[
        str | None,
        Option(
            metavar="WHEN",
            help="Total the sessions since a date, or an age such as 30d. Starts no Pi.",
        ),
    ] = None,
    follow: Annotated[
        bool,
        Option("--follow", help="Keep reading, and tell of each fault as it comes. Starts no Pi."),
    ] = False,
    bundle: Bundle = None,
) -> Shown | Streaming:
    """What did each mechanism do in the latest session?"""
    from solpi_doctor.render.views.status import view

    if sum((since is not None, follow, bundle is not None)) > 1:
        raise UsageError("Give only one of --since, --follow and --from.")
    if bundle is not None:
        from solpi_doctor.commands import from_bundle

        only_from(target, session, all_projects)
        return shown(from_bundle.status(bundle, with_solpi=target.with_solpi), view)
    if follow:
        from solpi_doctor.cli.following import print_following

        return partial(print_following, target, session, all_projects)
    if since is not None:
        from solpi_doctor.commands.status_since import status_since
        from solpi_doctor.render.views import period

        return shown(status_since(target, since, session, all_projects), period.view)
    from solpi_doctor.commands.status import status

    return shown(status(target, session, all_projects), view)


@app.command()
@reporting
@targeting(*SESSIONS)
def sessions(
    target: Target,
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
) -> Shown:
    """List sessions, the latest first, and running Pis."""
    from solpi_doctor.commands.sessions import sessions
    from solpi_doctor.render.views.sessions import view

    return shown(
        sessions(
            target,
            session=session,
            all_projects=all_projects,
            limit=limit,
            offset=offset,
            only_errors=only_errors,
            model=model,
        ),
        view,
    )


@app.command()
@drawing
@targeting(*SESSIONS)
def trace(
    target: Target,
    evidence: Annotated[
        str | None,
        Argument(metavar="[ID]", help="A tool call, object or entry to follow both ways."),
    ] = None,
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
) -> Shown:
    """Show a session's timeline, or follow one id through it."""
    from solpi_doctor.commands.trace import trace
    from solpi_doctor.render.diagrams.trace import diagram
    from solpi_doctor.render.views.trace import view

    return shown(
        trace(
            target,
            evidence,
            session=session,
            pid=pid,
            all_projects=all_projects,
            types=types or (),
            search=search,
            limit=limit,
            content=content,
        ),
        view,
        diagram,
    )


@app.command()
@reporting
@targeting(*SESSIONS)
def search(
    target: Target,
    text: Annotated[str, Argument(help="Literal text, in any letter case.")],
    session: Session = None,
    all_projects: AllProjects = False,
    limit: Annotated[int, Option(min=1, max=_MOST, metavar="N", help="Stop at N hits.")] = 50,
) -> Shown:
    """Search transcripts and archived objects. The excerpts are content: mind where they go."""
    from solpi_doctor.commands.search import search
    from solpi_doctor.render.views.search import view

    return shown(
        search(target, text, session=session, all_projects=all_projects, limit=limit), view
    )
