"""Whether Pi and SoL-Pi could write to the real session folder. The stage has one of its own."""

import os
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons.machine import SESSION_DIR_UNUSABLE
from solpi_doctor.checks.common.naming import located, spelled
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import RemoveKey, SetFlags
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import InShell
from solpi_doctor.solpi.config.file import PACK, REDUCER
from solpi_doctor.system.text import printable
from solpi_doctor.system.writable import Hindrance, Unwritable

STORING_MECHANISMS = {PACK: "nothing is packed", REDUCER: "no log is reduced"}

_STATES: dict[Hindrance, str] = {
    "dangling": "is a link to nothing",
    "file": "is a file",
    "closed": "is a folder that you may not write to",
    "read-only": "is on a read-only file system",
    "full": "is on a full disk",
    "unreachable": "cannot be reached",
}


@check("machine")
def check_session_folder(facts: InstallFacts) -> Iterator[Finding]:
    machine = facts.machine
    # A folder in which Pi cannot lock its settings is reported as that.
    unreadable = (file for file in facts.settings.broken if file.problem.kind == "unreadable")
    reported = {os.path.dirname(file.path) for file in unreadable if file.effect == "empty"}
    if (blocked := machine.blocked_sessions) and blocked.at not in reported:
        remedies = [_repair(blocked), *_back_to_default(facts)]
        yield SESSION_DIR_UNUSABLE.finding(
            blocked.folder,
            f"{_cause(blocked)}, so Pi cannot save a session. It exits at start or at the first "
            "reply.",
            remedies[::-1] if blocked.why == "file" else remedies,
            location=located(machine.session_dir_at) or Location(path=blocked.at),
            about="sessions",
        )
    losses = [loss for key, loss in STORING_MECHANISMS.items() if facts.is_on(key)]
    if (blocked := machine.blocked_store) and losses and facts.solpi:
        yield SESSION_DIR_UNUSABLE.finding(
            blocked.folder,
            f"{_cause(blocked)}, so SoL-Pi can archive nothing: {' and '.join(losses)}.",
            _repair(blocked),
            location=Location(path=blocked.at),
            about="sol-pi",
        )


def _cause(blocked: Unwritable) -> str:
    return f"{blocked.at} {_STATES[blocked.why]}"


def _repair(blocked: Unwritable) -> Remedy:
    path = (blocked.at,)
    if blocked.why == "dangling":
        return run_this(
            "Restore the folder that the link names. To see which:", InShell("describe", path)
        )
    if blocked.why == "closed":
        return run_this(
            "Make it yours and writable. To see its owner and mode:", InShell("describe", path)
        )
    if blocked.why == "full":
        return run_this(
            "Free some space or inodes there. To see what is left:", InShell("show_room", path)
        )
    if blocked.why == "file":
        return Remedy(text=f"Move {printable(blocked.at)} out of the way.")
    return Remedy(text='Repair that path, or name another folder with "sessionDir".')


def _back_to_default(facts: InstallFacts) -> list[Remedy]:
    lead = "To use Pi's own session folder"
    if place := facts.machine.session_dir_at:
        text = f'{lead}, delete "sessionDir" at {spelled(place)}.'
        return [Remedy(text=text, changes=(RemoveKey(file=place.path, keys=("sessionDir",)),))]
    if facts.flags.session_dir:
        text = f"{lead}, start Pi without --session-dir."
        return [Remedy(text=text, changes=(SetFlags(drop=(("--session-dir",),)),))]
    if facts.locations.session_dir_override:
        variable = f"{facts.locations.variable_prefix}_CODING_AGENT_SESSION_DIR"
        return [Remedy(text=f"{lead}, do without --session-dir and {variable}.")]
    return []
