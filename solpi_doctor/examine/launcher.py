"""The toolchain behind a launcher: a shim, a wrapper, or a Pi whose `node` is a shim."""

import os
import re
from collections.abc import Mapping

from solpi_doctor.examine.variables import with_variables_tried
from solpi_doctor.install.setup import Setup
from solpi_doctor.pi.executables import PiExecutable, starting
from solpi_doctor.pi.flags import parse_flags, without_flag
from solpi_doctor.pi.foreign_text.allow_list import AllowList
from solpi_doctor.pi.locations import pi_path
from solpi_doctor.pi.toolchain import (
    Invocation,
    Program,
    Toolchain,
    is_node_shim,
    node_at,
    node_name,
    node_time_limit,
    read_toolchain,
)
from solpi_doctor.pi.variables import risky_variables
from solpi_doctor.stage.environment import carried_over, staged_environment
from solpi_doctor.stage.folder import Stage, empty_stage
from solpi_doctor.stage.following import SeenStart, follow, run_in_real_place
from solpi_doctor.stage.guarding import can_guard
from solpi_doctor.stage.loader_log import error_line
from solpi_doctor.stage.short_run import Ending, run_to_end
from solpi_doctor.system.programs import find_program

_LONGEST_QUOTE = 300


def toolchain_by_trial(setup: Setup, pi: PiExecutable | None, *, may_start_pi: bool) -> Toolchain:
    try:
        with empty_stage(setup.locations, sandbox=setup.target.sandbox) as stage:
            if pi and may_start_pi:
                return _as_started(stage, setup, pi)
            return _with_node_asked(stage, setup, pi)
    except OSError as error:
        why = f"the stage could not be set up ({error.strerror or error})"
        return read_toolchain(pi, setup.target.pi, None).but(launcher_unfollowed=why)


def _as_started(stage: Stage, setup: Setup, pi: PiExecutable) -> Toolchain:
    ending, start = follow(stage, pi.path, setup.target.time_limit / 2)
    if start:
        toolchain, environment = _seen_through(setup, pi, start), start.variables
    else:
        toolchain, environment = _not_seen_through(stage, setup, pi, ending), dict(os.environ)
    risky = risky_variables(environment)
    if not risky or toolchain.reason_not_to_run:
        return toolchain
    return with_variables_tried(setup, toolchain, risky)


def _seen_through(setup: Setup, launcher: PiExecutable, start: SeenStart) -> Toolchain:
    file = start.script or start.runtime
    pi = starting(launcher.path, "node" if start.node else "binary", file, start.variables)
    invocation = Invocation(
        command=(start.runtime, *start.options, *filter(None, [start.script])),
        flags=tuple(without_flag(start.arguments, "--agent-dir")),
        variables=carried_over(start.variables),
        project=start.folder,
        agent_dir=_launchers_agent_dir(pi, start),
        session_dir=_launchers_folder(pi, start, "SESSION_DIR"),
    )
    node = Program(path=start.runtime, version=start.node) if start.node else None
    if launcher.kind == "node" and launcher.version:
        pi = pi.but(interpreter=launcher.interpreter)
    if launcher.package_dir and os.path.realpath(launcher.package_dir) == pi.package_dir:
        # As the launcher spells it, the path tells how Pi was installed.
        pi = pi.but(package_dir=launcher.package_dir)
    return read_toolchain(pi, setup.target.pi, node, invocation)


def _launchers_agent_dir(pi: PiExecutable, start: SeenStart) -> str | None:
    if flagged := parse_flags(start.arguments)[0].agent_dir:
        return pi_path(flagged, start.folder)
    if start.variables.get(f"{pi.brand.upper()}_CODING_AGENT_DIR"):
        return _launchers_folder(pi, start, "DIR")
    home = _changed(start.variables, "HOME")
    return os.path.join(home, pi.config_dir_name, "agent") if home else None


def _launchers_folder(pi: PiExecutable, start: SeenStart, suffix: str) -> str | None:
    spelled = _changed(start.variables, f"{pi.brand.upper()}_CODING_AGENT_{suffix}")
    return pi_path(spelled, start.folder) if spelled else None


def _changed(variables: Mapping[str, str], name: str) -> str | None:
    return variables.get(name) if variables.get(name) != os.environ.get(name) else None


def _not_seen_through(stage: Stage, setup: Setup, pi: PiExecutable, ending: Ending) -> Toolchain:
    """The launcher failed, or dropped the preload. Then the stage runs the launcher itself."""
    toolchain = _with_node_asked(stage, setup, pi)
    if ending.status and not ending.was_denied:
        return toolchain.but(launcher_failure=_failure(stage, pi.path, ending))
    version = _version_in(ending)
    if not (version or ending.was_denied):
        return toolchain
    toolchain = toolchain.but(pi=pi.but(version=pi.version or version))
    if pi.sets_own_folders:
        return toolchain
    if not can_guard(stage, toolchain):
        why = f"{pi.path} hides what it starts, and this system has no sandbox to run it in"
        return toolchain.but(launcher_unfollowed=why)
    environment = staged_environment(stage, toolchain)
    question, seconds = [pi.path, "--version"], setup.target.time_limit
    staged = run_to_end(stage, question, seconds, cwd=stage.project, env=environment, guarded=False)
    if version_on_stage := _version_in(staged):
        return toolchain.but(pi=pi.but(version=pi.version or version_on_stage))
    if ending.was_denied:
        return toolchain.but(launcher_unfollowed=_denial(stage, pi.path, ending))
    why = f"{pi.path} hides what it starts, and works only in your own home and project"
    return toolchain.but(launcher_unfollowed=why)


def _with_node_asked(stage: Stage, setup: Setup, pi: PiExecutable | None) -> Toolchain:
    path, asked_for = find_program(node_name(pi)), setup.target.pi
    if not path or not is_node_shim(path):
        return read_toolchain(pi, asked_for, node_at(path, setup.target.time_limit))
    question = [os.path.abspath(path), "-p", "process.version + ' ' + process.execPath"]
    ending = run_in_real_place(stage, question, node_time_limit(setup.target.time_limit), {})
    answer = re.search(r"(?m)^v(\d+\.\d+\.\d+\S*) ?(.*)", ending.output)
    if answer and ending.status == 0:
        node = Program(path=answer[2].strip() or question[0], version=answer[1])
        return read_toolchain(pi, asked_for, node)
    toolchain = read_toolchain(pi, asked_for, Program(path=path))
    if ending.was_denied and not (pi and pi.kind == "wrapper"):
        return toolchain.but(launcher_unfollowed=_denial(stage, path, ending))
    return toolchain


def _version_in(ending: Ending) -> str | None:
    version = re.search(r"(?m)^v?(\d+\.\d+\.\d+\S*)\s*$", ending.output)
    return version[1] if version and ending.status == 0 else None


def _failure(stage: Stage, program: str, ending: Ending) -> str:
    status, said = f"{program} exits with status {ending.status}", _quoted(stage, ending)
    return f"{status}: {said}" if said else status


def _denial(stage: Stage, program: str, ending: Ending) -> str:
    return f"{program} fails where it may not write or connect ({_quoted(stage, ending)})"


def _quoted(stage: Stage, ending: Ending) -> str:
    """A version manager ends with hints, and gives the cause in its first lines of error."""
    complaints = re.findall(r"(?m)^.{0,20}\b(?:ERROR|No version)\b.{0,500}$", ending.output)
    said = "\n".join(complaints[:2]) or error_line(ending.output)
    return AllowList().quote(stage.unstaged(said), _LONGEST_QUOTE).rstrip(".")
