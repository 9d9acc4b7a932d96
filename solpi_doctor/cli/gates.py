"""The two gates. Each exits 1 when a live check that was asked for could not run."""

import sys
from enum import StrEnum
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from solpi_doctor.cli.reporting import reporting, write_to
from solpi_doctor.cli.targeting import LIVE, LIVE_HELP, PROBE, targeting
from solpi_doctor.pi.target import Target
from solpi_doctor.render.view import Shown, shown

app = typer.Typer()

_AllMechanisms = Annotated[
    bool, Option("--all-mechanisms", help="Turn all four on, for this run alone.")
]
_AllowForeign = Annotated[
    bool,
    Option(
        "--allow-foreign-tools",
        help="Call edit, write and bash even if another extension owns them. It may be remote.",
    ),
]


ShipsBy = Annotated[
    Literal["npm", "git", "folder"] | None,
    Option(
        metavar="npm|git|folder",
        help="Which of a checkout's files users get. By default its manifest tells.",
    ),
]


def announce(news: str) -> None:
    write_to(sys.stderr, f"{news}\n")


class _Scope(StrEnum):
    USER = "user"
    PROJECT = "project"


@app.command(epilog=LIVE_HELP)
@reporting
@targeting(*LIVE)
def selftest(
    target: Target,
    all_mechanisms: _AllMechanisms = False,
    allow_foreign_tools: _AllowForeign = False,
) -> Shown:
    """Do the mechanisms really work here?

    A scripted model exercises them on your own Pi and SoL-Pi, with no key and no network.
    """
    from solpi_doctor.commands.selftest import selftest
    from solpi_doctor.render.views.selftest import view

    return shown(
        selftest(target, all_mechanisms=all_mechanisms, allow_foreign_tools=allow_foreign_tools),
        view,
    )


@app.command(epilog=LIVE_HELP)
@reporting
@targeting(*PROBE)
def preflight(
    target: Target,
    directory: Annotated[
        str | None,
        Argument(
            metavar="[DIR]",
            help="A checkout, a tarball or npm:NAME[@VERSION]. Without it: is Pi ready?",
        ),
    ] = None,
    scope: Annotated[
        _Scope,
        Option(metavar="user|project", case_sensitive=False, help="Where it would be installed."),
    ] = _Scope.USER,
    config: Annotated[
        str | None, Option(metavar="PATH", help="The sol-pi.json that you mean to use.")
    ] = None,
    replace: Annotated[
        bool, Option("--replace", help="For an upgrade: leave the installed SoL-Pi out.")
    ] = False,
    selftest: Annotated[
        bool, Option("--selftest", help="Also exercise the candidate's mechanisms.")
    ] = False,
    all_mechanisms: _AllMechanisms = False,
    allow_foreign_tools: _AllowForeign = False,
    ships_by: ShipsBy = None,
) -> Shown:
    """Will this package load and coexist on this Pi?

    The live part runs the candidate's code. --static runs none. npm:NAME, and a tarball's
    dependencies, are fetched by your npm, with scripts off.
    """
    from solpi_doctor.commands.preflight import preflight
    from solpi_doctor.render.views.preflight import view

    return shown(
        preflight(
            target,
            directory,
            scope="project" if scope is _Scope.PROJECT else "user",
            config=config,
            replace_installed=replace,
            selftest=selftest,
            all_mechanisms=all_mechanisms,
            allow_foreign_tools=allow_foreign_tools,
            ships_by=ships_by,
            announce=announce,
        ),
        view,
    )
