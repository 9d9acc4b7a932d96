"""Commands about archived objects."""

import sys
from contextlib import redirect_stdout
from typing import Annotated

import typer

from solpi_doctor.cli import options
from solpi_doctor.cli.reporting import Output, Streaming, reporting, write
from solpi_doctor.cli.targeting import SESSIONS, only_from, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.formats import Format
from solpi_doctor.render.view import Shown, shown
from solpi_doctor.system.errors import UsageError

app = typer.Typer()

_Root = Annotated[
    str | None,
    typer.Option(
        "--root",
        metavar="DIR",
        help="Look in this folder, at any depth: sessions, one session's root, or an export.",
    ),
]


@app.command()
@reporting
@targeting(*SESSIONS)
def evidence(
    target: Target,
    session: options.Session = None,
    limit: Annotated[
        int | None,
        typer.Option("--limit", metavar="N", min=1, help="List and export only the newest N."),
    ] = None,
    export: Annotated[
        str | None,
        typer.Option(
            "--export",
            metavar="DIR",
            help="Copy the verified objects, which hold tool output, to a new folder.",
        ),
    ] = None,
    all_projects: options.AllProjects = False,
    bundle: options.Bundle = None,
) -> Shown:
    """List a session's archived objects and their integrity."""
    from solpi_doctor.render.views.evidence import view

    if bundle is not None:
        from solpi_doctor.commands import from_bundle

        only_from(target, session, all_projects, export)
        return shown(from_bundle.evidence(bundle, limit), view)
    from solpi_doctor.commands.evidence import evidence

    return shown(
        evidence(target, session=session, all_projects=all_projects, limit=limit, export_to=export),
        view,
    )


@app.command()
@reporting
@targeting(*SESSIONS)
def recall_verify(
    context: typer.Context,
    target: Target,
    ids: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ID]...", help="An object's id, or a unique prefix of it."),
    ] = None,
    everything: Annotated[
        bool, typer.Option("--all", help="Verify every object, and find those that are missing.")
    ] = False,
    root: _Root = None,
    require_sidecar: Annotated[
        bool, typer.Option("--require-sidecar", help="An object with no sidecar is an error.")
    ] = False,
    session: options.Session = None,
    all_projects: options.AllProjects = False,
) -> Shown | Streaming:
    """Are archived observations and reducer logs intact?"""
    from solpi_doctor.render.views.recall_verify import view

    if bool(ids) == everything:
        raise UsageError("Give either the ids of objects or --all.")
    from solpi_doctor.cli.progress import progress_line
    from solpi_doctor.commands.recall_verify import recall_verify
    from solpi_doctor.render.json_document import pieces
    from solpi_doctor.report.archive import ArchivedObject
    from solpi_doctor.solpi.archive.object_copies import PackedCopies

    every_copy = PackedCopies() if _format_of(context) == Format.JSON else None
    with progress_line("Verifying session") as progress:
        report = recall_verify(
            target,
            ids or (),
            session=session,
            all_projects=all_projects,
            root=root,
            require_sidecar=require_sidecar,
            progress=progress,
            list_verified=False,
            every_copy=every_copy,
        )
    if every_copy is None:
        return shown(report, view)

    def stream(output: Output) -> int:
        judged = report.but(objects=()).judged(strict=output.strict, ignore=output.ignored)
        for piece in pieces(judged, objects=map(ArchivedObject.of, every_copy)):
            write(piece)
        return judged.exit_status

    return stream


@app.command()
@reporting
@targeting(*SESSIONS)
def recall(
    context: typer.Context,
    target: Target,
    object_id: Annotated[
        str, typer.Argument(metavar="ID", help="An object's id, or a unique prefix of it.")
    ],
    offset: Annotated[
        int, typer.Option("--offset", metavar="N", min=0, help="The byte to start at.")
    ] = 0,
    root: _Root = None,
    session: options.Session = None,
    all_projects: options.AllProjects = False,
) -> Shown:
    """Print the page that obs_recall would return.

    An object that has failed verification is refused.
    """
    from solpi_doctor.commands.recall import recall
    from solpi_doctor.render.views.recall import view

    report = recall(
        target, object_id, offset=offset, session=session, all_projects=all_projects, root=root
    )
    if _format_of(context) != Format.TEXT:
        return shown(report, view)
    if report.page:
        _print_page(report.page.text)
        if not report.findings:
            raise typer.Exit
        report = report.but(page=report.page.but(text=""))
    context.with_resource(redirect_stdout(sys.stderr))
    return shown(report, view)


def _format_of(context: typer.Context) -> Format:
    return Format.JSON if context.params["as_json"] else Format(context.params["output_format"])


def _print_page(text: str) -> None:
    """A pipe or a file gets the exact bytes. A terminal must not obey the escapes in them."""
    if sys.stdout and sys.stdout.isatty():
        from solpi_doctor.system.text import printable

        lines = text.removesuffix("\n").split("\n")
        text = "".join(printable(line.expandtabs()) + "\n" for line in lines)
    write(text.encode())
