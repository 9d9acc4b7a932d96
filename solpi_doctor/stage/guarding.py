"""Has Node preload the guard, `probe/guard`, which refuses in process what a kernel may not."""

import json
from pathlib import Path

from solpi_doctor.install.probe import Confinement
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.folder import Stage

_GUARD = Path(__file__).with_name("probe") / "guard" / "index.cjs"
_PRELOAD = f'"--require={_GUARD.as_posix()}"'
# The guard makes this file once it has stopped its own canary.
_PROOF = "guarded"
# It lists here what it refuses in a process that has no probe.
_REFUSALS = "refusals"


def with_guard(stage: Stage, environment: dict[str, str]) -> dict[str, str]:
    """The guard comes ahead of the user's own preloads."""
    if not stage.rules.is_wanted:
        return environment
    orders = {
        "root": str(stage.root),
        "proof": str(stage.root / _PROOF),
        "refusals": str(stage.root / _REFUSALS),
        "preload": _PRELOAD,
        "kernelConfines": stage.rules.enforced.confines_well,
        "startsPrograms": stage.rules.enforced.confines_well and not stage.is_control,
        "stageSockets": not stage.rules.call_filter,
    }
    options = f"{_PRELOAD} {environment.get('NODE_OPTIONS', '')}".strip()
    return environment | {"NODE_OPTIONS": options, "SOLPI_DOCTOR_GUARD": json.dumps(orders)}


def confinement_shown(stage: Stage) -> Confinement:
    """What the kernel's canary showed, and the guard's in a process that has started here."""
    return stage.rules.enforced.but(guarded=(stage.root / _PROOF).exists())


def take_refusals(stage: Stage) -> set[bytes]:
    """Those since the last call."""
    with open(stage.root / _REFUSALS, "a+b") as file:
        file.seek(0)
        refusals = set(file)
        file.truncate(0)
    return refusals


def can_guard(stage: Stage, toolchain: Toolchain) -> bool:
    """Bun has its own ways to write and connect, and an unfollowed launcher may drop a preload."""
    is_on_node = toolchain.pi is not None and toolchain.pi.kind == "node"
    return is_on_node or stage.rules.enforced.confines_well or not stage.rules.is_wanted


def require_guard(stage: Stage, toolchain: Toolchain) -> None:
    """Raises OSError."""
    if not can_guard(stage, toolchain):
        raise OSError("with no sandbox here, only a Pi that is seen to run on Node can be guarded")
