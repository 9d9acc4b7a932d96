"""The control for variables that the stage leaves out: a bare Pi is started with and without."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.control import control_environment
from solpi_doctor.stage.folder import empty_stage
from solpi_doctor.stage.guarding import can_guard, take_refusals
from solpi_doctor.stage.short_run import run_to_end

# With no input, Pi exits as soon as it is ready.
_BARE = ("--offline", "--mode", "rpc", "--no-session", "--no-extensions", "--no-approve")
# Its code runs out of the guard's sight, so only the kernel can confine it.
_NATIVE_PRELOAD = "LD_PRELOAD"


class _Start(NamedTuple):
    has_failed: bool
    refusals: set[bytes]
    was_denied: bool


def with_variables_tried(setup: Setup, toolchain: Toolchain, risky: Mapping[str, str]) -> Toolchain:
    """Raises OSError."""
    with empty_stage(setup.locations, is_control=True) as stage:
        if not can_guard(stage, toolchain):
            return toolchain
        usual = control_environment(stage, toolchain)
        clean = {name: value for name, value in usual.items() if name not in risky}

        def start_with(names: Iterable[str]) -> _Start:
            variables = clean | {name: usual.get(name, risky[name]) for name in names}
            command, seconds = [*toolchain.command, *_BARE], setup.target.time_limit
            ending = run_to_end(stage, command, seconds, cwd=stage.working_dir, env=variables)
            return _Start(ending.status != 0, take_refusals(stage), ending.was_denied)

        is_confined = stage.rules.enforced.confines_well
        names = [name for name in risky if is_confined or name != _NATIVE_PRELOAD]
        together = start_with(names)
        if not together.has_failed or (without := start_with(())).has_failed:
            return toolchain
        alone = {name: start_with([name]) for name in names} if len(names) > 1 else {}
    failures = {name: start for name, start in alone.items() if start.has_failed}
    failures = failures or dict.fromkeys(names, together)
    untried = tuple(
        name
        for name, start in failures.items()
        if start.was_denied or start.refusals - without.refusals
    )
    broken = tuple(name for name in failures if name not in untried)
    return toolchain.but(broken_variables=broken, untried_variables=untried)
