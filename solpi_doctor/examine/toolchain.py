"""Which Pi and which Node would run, and whether the stage can start them."""

import re

from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.executables import chosen_pi
from solpi_doctor.pi.toolchain import Toolchain, read_toolchain
from solpi_doctor.pi.versions import PI_FLOOR, at_least


def toolchain_of(setup: Setup) -> Toolchain:
    target, pi = setup.target, chosen_pi(setup.target.pi)
    toolchain = read_toolchain(pi, target.pi, target.patience, setup.locations.project)
    if pi and not pi.version and not (target.static or pi.sets_own_folders or pi.is_oh_my_pi):
        told = pi.model_copy(update={"version": _asked_version(setup, toolchain)})
        return toolchain.model_copy(update={"pi": told})
    return toolchain


def pi_command(toolchain: Toolchain) -> list[str]:
    """The words that start this Pi on a stage, ahead of its flags."""
    assert toolchain.pi
    return [toolchain.pi.path]


def reason_not_to_run(toolchain: Toolchain) -> str | None:
    pi = toolchain.pi
    if not pi:
        return "no Pi was found"
    if pi.is_oh_my_pi:
        return "the host is oh-my-pi"
    if not at_least(pi.version, PI_FLOOR):
        return "this Pi is too old"
    if pi.kind == "node" and not toolchain.node_fits:
        return "Pi has no Node that it can run on"
    if pi.sets_own_folders:
        return f"the wrapper {pi.path} picks Pi's folders itself, so Pi would leave the stage"
    return None


def _asked_version(setup: Setup, toolchain: Toolchain) -> str | None:
    """For a wrapper that hides its package. Even this question makes Pi write, hence the stage."""
    from solpi_doctor.stage.environment import staged_environment
    from solpi_doctor.stage.folder import empty_stage
    from solpi_doctor.stage.launch import printed_on

    try:
        with empty_stage(setup.locations, sandbox=setup.target.sandbox) as stage:
            printed = printed_on(
                stage,
                [*pi_command(toolchain), "--version"],
                setup.target.patience / 3,
                cwd=stage.project,
                env=staged_environment(stage, toolchain.node),
            )
    except OSError:
        return None
    version = re.search(r"(?m)^v?(\d+\.\d+\.\d+\S*)\s*$", printed)
    return version[1] if version else None
