"""Every reason code, by subject."""

from difflib import get_close_matches
from types import ModuleType

from solpi_doctor.catalogue.finding import Reason
from solpi_doctor.catalogue.reasons import (
    archive,
    candidate,
    clashes,
    compaction,
    config,
    day,
    doctor,
    fusion,
    gates,
    history,
    inputs,
    install,
    machine,
    reducer,
    savings,
    stage,
    toolchain,
    tools,
)
from solpi_doctor.system.errors import UsageError


def _reasons_in(module: ModuleType) -> tuple[Reason, ...]:
    return tuple(value for value in vars(module).values() if isinstance(value, Reason))


SUBJECTS = {
    "Toolchain": _reasons_in(toolchain),
    "Install and start-up": _reasons_in(install),
    "On the stage": _reasons_in(stage),
    "Over a whole session": _reasons_in(day),
    "In the history": _reasons_in(history),
    "Any extension": _reasons_in(clashes),
    "The machine": _reasons_in(machine),
    "Packages and checkouts": _reasons_in(candidate),
    "Trials and gates": _reasons_in(gates),
    "Config and trust": _reasons_in(config),
    "Tools": _reasons_in(tools),
    "Action Fusion": _reasons_in(fusion),
    "Archive": _reasons_in(archive),
    "Reducer": _reasons_in(reducer),
    "Compaction": _reasons_in(compaction),
    "Costs": _reasons_in(savings),
    "Sessions and input": _reasons_in(inputs),
    "The doctor itself": _reasons_in(doctor),
}
CATALOGUE = {reason.code: reason for reasons in SUBJECTS.values() for reason in reasons}


def nearest_code(text: str) -> str | None:
    return next(iter(get_close_matches(text.upper(), CATALOGUE, n=1, cutoff=0.75)), None)


def look_up(code: str) -> Reason:
    """The reason with this code, in any letter case."""
    if reason := CATALOGUE.get(code.strip().upper()):
        return reason
    nearest = nearest_code(code)
    hint = f"Did you mean {nearest}?" if nearest else "See `solpi-doctor explain --list`."
    raise UsageError(f"Unknown reason code {code!r}. {hint}")
