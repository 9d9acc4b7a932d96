"""The options that say which Pi, project and folders are meant, gathered into one Target."""

import inspect
import math
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any, TypeVar

from typer import Option

from solpi_doctor.cli.progress import WaitNotice
from solpi_doctor.cli.signatures import with_parameters
from solpi_doctor.pi.target import Target
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.progress import LISTENER

Result = TypeVar("Result")

PI_FLAG_OPTION = "--pi-flag"

SESSIONS = ("project", "agent_dir", "session_dir")
FILES = ("project", "agent_dir", "pi", "pi_flags")
LIVE = (*FILES, "timeout", "no_sandbox")
PROBE = (*LIVE, "static", "no_trials", "hand_over")
EVERYTHING = (*PROBE, "session_dir")

STAGE_HELP = (
    "Your Pi is started offline in a temp folder, and your extensions run. They are kept from "
    "writing elsewhere and from connecting; the report says what was enforced."
)
PI_FLAGS_HELP = "Give the flags that you start Pi with after `--`: `-- --tools read,bash`."
LIVE_HELP = f"{STAGE_HELP}\n\n{PI_FLAGS_HELP}"
PROBE_HELP = f"{STAGE_HELP} --static runs none.\n\n{PI_FLAGS_HELP}"


def _target_options(
    *,
    project: Annotated[
        str | None, Option(metavar="DIR", help="The project. Default: the current folder.")
    ] = None,
    agent_dir: Annotated[
        str | None, Option(metavar="DIR", help="Pi's agent folder. Default: as Pi's.")
    ] = None,
    session_dir: Annotated[
        str | None, Option(metavar="DIR", help="Pi's session folder, if not its own.")
    ] = None,
    pi: Annotated[
        str | None, Option("--pi", metavar="PATH", help="The Pi program. Default: from PATH.")
    ] = None,
    static: Annotated[bool, Option("--static", help="Start no Pi and run no extension.")] = False,
    timeout: Annotated[
        float | None,
        Option(
            metavar="SECONDS",
            help="The most that one start of Pi may take. Default: until it is silent for 30 s.",
        ),
    ] = None,
    no_trials: Annotated[
        bool, Option("--no-trials", help="Play only the first prompt, and call no tool.")
    ] = False,
    no_sandbox: Annotated[
        bool, Option("--no-sandbox", help="Let extensions write and connect as they do for real.")
    ] = False,
    with_solpi: Annotated[
        bool, Option("--with-solpi", help="Expect SoL-Pi. Default: where there is a sign of it.")
    ] = False,
    without_solpi: Annotated[
        bool, Option("--without-solpi", help="Check only Pi and your other extensions.")
    ] = False,
    pi_flags: Annotated[list[str] | None, Option(PI_FLAG_OPTION, hidden=True)] = None,
    hand_over: Annotated[bool, Option("--hand-over", hidden=True)] = False,
) -> None:
    """Only the signature is used."""


def targeting(*names: str) -> Callable[[Callable[..., Result]], Callable[..., Result]]:
    """Give a command these options, and hand it their values as its `target`."""
    names += ("with_solpi", "without_solpi")

    def decorate(command: Callable[..., Result]) -> Callable[..., Result]:
        def run(**values: Any) -> Result:
            chosen = {name: values.pop(name) for name in names}
            if chosen.get("timeout") is not None and not 0 < chosen["timeout"] < math.inf:
                raise UsageError("--timeout needs a number of seconds above 0.")
            chosen["pi_flags"] = tuple(chosen.get("pi_flags") or ())
            chosen["trials"] = not chosen.pop("no_trials", False)
            chosen["sandbox"] = not chosen.pop("no_sandbox", False)
            chosen["with_solpi"] = _expectation(chosen["with_solpi"], chosen.pop("without_solpi"))
            LISTENER.set(WaitNotice())
            is_handed_over = chosen.pop("hand_over", False)
            target = Target(**chosen)
            if is_handed_over:
                from solpi_doctor.examine.handover import read_hand_over, target_of

                target = target_of(read_hand_over(sys.stdin.buffer if sys.stdin else None), target)
            return command(target=target, **values)

        own = inspect.signature(command).parameters
        shared = inspect.signature(_target_options).parameters
        parameters = [parameter for name, parameter in own.items() if name != "target"]
        parameters += [parameter for name, parameter in shared.items() if name in names]
        return with_parameters(run, command, parameters)

    return decorate


def _expectation(with_solpi: bool, without_solpi: bool) -> bool | None:
    if with_solpi and without_solpi:
        raise UsageError("--with-solpi contradicts --without-solpi.")
    return with_solpi if with_solpi or without_solpi else None


def takes_pi_flags(command: Any) -> bool:
    return any(PI_FLAG_OPTION in parameter.opts for parameter in getattr(command, "params", ()))


def only_from(target: Target, *others: object) -> None:
    """A bundle's facts are fixed, so an option that would change them must not pass unnoticed."""
    of_machine = replace(target, static=False, timeout=None, trials=True, sandbox=True)
    if of_machine != Target(with_solpi=target.with_solpi) or any(others):
        raise UsageError("--from reads a bundle as it is, and takes no option about this machine.")
