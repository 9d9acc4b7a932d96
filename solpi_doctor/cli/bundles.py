"""Commands that write and read support bundles."""

import os
from collections.abc import Container
from dataclasses import replace
from itertools import takewhile
from typing import Annotated

import typer

from solpi_doctor.cli.options import AllProjects, Session
from solpi_doctor.cli.reporting import reporting
from solpi_doctor.cli.targeting import EVERYTHING, PROBE_HELP, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown
from solpi_doctor.system.errors import UsageError

app = typer.Typer()


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*EVERYTHING)
def bundle(
    target: Target,
    out: Annotated[str, typer.Option(metavar="FILE", help="The file to create.")],
    session: Session = None,
    all_projects: AllProjects = False,
) -> Shown:
    """Write one redacted file for support.

    doctor, status, explain, evidence, graph and profile read it with --from. It is written whatever
    the findings are, and the exit status is that of the findings.
    """
    from solpi_doctor.commands.bundle import bundle
    from solpi_doctor.render.views.bundle import view

    return shown(bundle(target, out, session, all_projects), view)


@app.command(epilog=PROBE_HELP)
@reporting
@targeting(*EVERYTHING)
def compare(
    target: Target,
    before: Annotated[str, typer.Argument(metavar="BEFORE", help="A bundle.")],
    after: Annotated[
        str | None, typer.Argument(metavar="[AFTER]", help="Another. Default: this machine.")
    ] = None,
    session: Session = None,
    all_projects: AllProjects = False,
) -> Shown:
    """What differs from a bundle, and what broke with it?

    Only the findings that came count: it exits 1 when AFTER has an error that BEFORE lacks.
    """
    from solpi_doctor.commands.compare import compare, compare_bundles
    from solpi_doctor.render.views.compare import view

    if after is None:
        return shown(compare(target, before, session, all_projects), view)
    if (
        replace(target, static=False) != Target(with_solpi=target.with_solpi)
        or session
        or all_projects
    ):
        raise UsageError("Two bundles are read as they are, with no option about this machine.")
    return shown(compare_bundles(before, after, with_solpi=target.with_solpi), view)


def doctor_from(paths: list[str], with_solpi: bool | None) -> Shown:
    if len(paths) == 1 and not os.path.isdir(os.path.expanduser(paths[0])):
        from solpi_doctor.commands import from_bundle
        from solpi_doctor.render.views.doctor import view

        return shown(from_bundle.doctor(paths[0], with_solpi=with_solpi), view)
    from solpi_doctor.commands.many_bundles import many_bundles
    from solpi_doctor.render.views import many_bundles as many

    return shown(many_bundles(paths, with_solpi=with_solpi), many.view)


def from_words(words: list[str], commands: Container[str]) -> list[str]:
    """The parser takes one file for each --from, and of several options silently the last.

    So `doctor --from *.json` gets a --from for each file, and other commands may have only one.
    """
    own = list(takewhile(lambda word: word != "--", words))
    if words[0] != "doctor":
        if sum(word.partition("=")[0] == "--from" for word in own) > 1:
            raise UsageError(f"{words[0]} reads one bundle. Only `doctor --from` takes several.")
        return words
    spelled: list[str] = []
    for word in own:
        follows_a_file = spelled[-2:-1] == ["--from"]
        if follows_a_file and not word.startswith("-") and word not in commands:
            spelled.append("--from")
        spelled.append(word)
    return spelled + words[len(own) :]
