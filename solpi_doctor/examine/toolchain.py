"""Which Pi and which Node would run, and whether the stage can start them."""

import os
from dataclasses import replace

from solpi_doctor.examine.reading import read
from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.executables import chosen_pi
from solpi_doctor.pi.install_methods import INSTALLER, VOLTA, method_of
from solpi_doctor.pi.locations import locate_for
from solpi_doctor.pi.node_managers import find_pin, manager_of
from solpi_doctor.pi.toolchain import Toolchain, is_node_shim, node_at, node_name, read_toolchain
from solpi_doctor.pi.variables import risky_variables
from solpi_doctor.solpi.config.choice import config_path
from solpi_doctor.system.programs import find_program


def toolchain_of(setup: Setup) -> Toolchain:
    target, pi = setup.target, chosen_pi(setup.target.pi)
    node = find_program(node_name(pi))
    has_shim = node is not None and is_node_shim(node)
    may_start_pi = pi is not None and not (target.static or pi.is_oh_my_pi)
    is_plain = pi and pi.kind != "wrapper" and pi.version and not risky_variables(os.environ)
    if has_shim or (may_start_pi and not is_plain):
        from solpi_doctor.examine.launcher import toolchain_by_trial

        toolchain = toolchain_by_trial(setup, pi, may_start_pi=may_start_pi)
    else:
        toolchain = read_toolchain(pi, target.pi, node_at(node, target.time_limit))
    return _with_node_manager(toolchain, setup.locations.project, node, has_shim)


def _with_node_manager(
    toolchain: Toolchain, project: str, on_path: str | None, is_shim: bool
) -> Toolchain:
    pi, node = toolchain.pi, toolchain.node
    if not node or toolchain.node_fits:
        return toolchain
    manager = manager_of(node.path, on_path or "", pi.path if pi else "")
    toolchain = toolchain.but(node_manager=manager.name if manager else None)
    # These two tie Pi to one Node, whatever a project asks for.
    is_tied = method_of(pi) == VOLTA or (method_of(pi) == INSTALLER and "pi-node" in node.path)
    if node.version and (manager or is_shim) and not is_tied:
        return toolchain.but(node_pin=find_pin(project, manager, node.version))
    return toolchain


def as_launched(setup: Setup, toolchain: Toolchain) -> Setup:
    """With the flags and folders that the launcher gives Pi. The caller's own options win."""
    target, invocation = setup.target, toolchain.invocation
    if invocation is None:
        return setup
    if target.pi_flags[: len(invocation.flags)] != invocation.flags:
        target = replace(target, pi_flags=(*invocation.flags, *target.pi_flags))
    target = replace(
        target,
        project=target.project or invocation.project,
        agent_dir=target.agent_dir or invocation.agent_dir,
        session_dir=target.session_dir or invocation.session_dir,
    )
    locations = locate_for(target, toolchain.pi)
    if locations == setup.locations:
        return replace(setup, target=target if invocation.flags else setup.target)
    files = [locations.settings_path(scope) for scope in ("user", "project")]
    files += [config_path(locations, scope) for scope in ("user", "project")]
    originals = {**read(target, also=files, needs_project=False).originals, **setup.originals}
    return replace(setup, target=target, locations=locations, originals=originals)
