"""The entry point: the table of commands, and the words that reach it."""

import sys
from typing import Annotated, Any

import typer

from solpi_doctor import __version__
from solpi_doctor.cli import (
    archive,
    bundles,
    compat,
    config,
    explain,
    fix_plan,
    gates,
    install,
    pi_package,
    profile,
    sessions,
)
from solpi_doctor.cli.failures import exit_status_of
from solpi_doctor.cli.targeting import PI_FLAG_OPTION, STAGE_HELP, takes_pi_flags
from solpi_doctor.system.collector import tune_for_a_short_run
from solpi_doctor.system.signals import exit_on_signals

_ROOT_OPTIONS = ("--help", "-h", "--version", "--show-completion")
app = typer.Typer(
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for group in (
    install,
    config,
    gates,
    fix_plan,
    profile,
    compat,
    bundles,
    sessions,
    archive,
    explain,
    pi_package,
):
    app.add_typer(group.app)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"solpi-doctor {__version__}")
        raise typer.Exit


@app.callback(epilog=f"{STAGE_HELP} --static runs none.")
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Diagnose the Pi coding agent and its SoL-Pi extension, and change nothing.

    Exit status: 0 no error; 1 an error finding; 2 wrong usage; 3 the doctor itself failed.
    """


def normalised(words: list[str], root: Any) -> list[str]:
    """Name the default command, and keep Pi's flags apart from a command's own arguments."""
    if words[:1] == ["help"]:
        return [*words[1:2], "--help"]
    if not words or (words[0].startswith("-") and words[0] not in _ROOT_OPTIONS):
        words = ["doctor", *words]
    if "--" not in words or not takes_pi_flags(root.commands.get(words[0])):
        return words
    split = words.index("--")
    return [*words[:split], *(f"{PI_FLAG_OPTION}={word}" for word in words[split + 1 :])]


def command_tree() -> Any:
    root = typer.main.get_command(app)
    # Typer would install completion by writing to the user's home. Printing it is enough.
    root.params = [option for option in root.params if option.name != "install_completion"]
    return root


def main() -> None:
    exit_on_signals()
    tune_for_a_short_run()
    root = command_tree()
    words = normalised(sys.argv[1:], root)

    def run() -> Any:
        parsable = bundles.from_words(words, root.commands)
        return root(parsable, prog_name="solpi-doctor", standalone_mode=False)

    sys.exit(exit_status_of(run, words))
