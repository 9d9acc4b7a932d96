"""Starting the user's own Pi on a stage."""

import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from solpi_doctor.install.probe import Probe
from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.toolchain import Program, Toolchain
from solpi_doctor.solpi.config.file import CONFIG_NAME, DEFAULTS
from solpi_doctor.stage.compile_cache import warmed
from solpi_doctor.stage.contents import furnish
from solpi_doctor.stage.conversation import PROBE_EXTENSION, Part, RunRecord, converse
from solpi_doctor.stage.credentials import known_secrets
from solpi_doctor.stage.environment import staged_environment
from solpi_doctor.stage.folder import Stage, empty_stage
from solpi_doctor.stage.reading import Digest
from solpi_doctor.stage.script import Script
from solpi_doctor.system.processes import output_of


def route_of(config: dict[str, Any] | None) -> tuple[str, str]:
    """The provider and model that the reducer would call."""
    values = config or DEFAULTS
    return values["evidencePreservingReducerProvider"], values["evidencePreservingReducerModel"]


@dataclass(frozen=True)
class Plan:
    timeout: float
    script: Script = field(default_factory=Script)
    route: tuple[str, str] = route_of(None)
    # On the stage alone: a sol-pi.json in place of the user's, and settings over theirs.
    config: str | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    no_session: bool = False
    at_first_request: Callable[["Run"], None] | None = None


@dataclass(frozen=True)
class Run:
    """`stage` exists only until the `staged_run` block ends."""

    probe: Probe
    imports: dict[str, list[str]] = field(default_factory=dict)
    stage: Stage | None = None
    record: RunRecord | None = None


@contextmanager
def staged_run(host: Host, toolchain: Toolchain, plan: Plan) -> Iterator[Run]:
    deadline = time.monotonic() + plan.timeout
    secrets = known_secrets(host.locations)

    def digested(record: RunRecord) -> Run:
        digest = Digest(record, stage, environment, secrets)
        return Run(digest.probe(plan.route), digest.imports(), stage, record)

    def begin(record: RunRecord) -> None:
        if plan.at_first_request:
            plan.at_first_request(digested(record))

    with ExitStack() as stack:
        try:
            stage = stack.enter_context(empty_stage(host.locations))
            environment = staged_environment(stage, toolchain.node)
            stack.enter_context(warmed(stage, host, toolchain, environment))
            furnish(stage, host, plan.settings)
            _replace_config(stage, plan.config)
            part = Part(plan.script, plan.route, begin)
            run = digested(
                converse(stage, _command(stage, host, plan), environment, part, deadline)
            )
        except OSError as error:
            why = f"the stage could not be set up ({error.strerror or error})"
            run = Run(Probe(outcome="no-stage", why=why))
        yield run


def ask_version(
    pi: PiExecutable, locations: Locations, node: Program | None, timeout: float
) -> str | None:
    """For a wrapper that hides its package. Even this question makes Pi write, hence the stage."""
    try:
        with empty_stage(locations) as stage:
            environment = staged_environment(stage, node)
            printed = output_of([pi.path, "--version"], timeout, cwd=stage.project, env=environment)
    except OSError:
        return None
    version = re.search(r"(?m)^v?(\d+\.\d+\.\d+\S*)\s*$", printed)
    return version[1] if version else None


def _replace_config(stage: Stage, config: str | None) -> None:
    if config is not None:
        (stage.project_dir / CONFIG_NAME).unlink(missing_ok=True)
        (stage.agent_dir / CONFIG_NAME).write_bytes(config.encode())


def _command(stage: Stage, host: Host, plan: Plan) -> list[str]:
    assert host.pi
    flags = host.flags.forwarded()
    if plan.no_session and not host.flags.no_session:
        flags.append("--no-session")
    if "--no-session" not in flags:
        flags += ["--session-dir", str(stage.sessions)]
    given = [
        package.folder
        for package in host.listed
        if package.scope == "temporary"
        and (package.source.kind == "local" or os.path.exists(package.folder))
    ]
    for extension in (PROBE_EXTENSION, *given, *host.builtin_flags):
        flags += ["-e", extension]
    return [host.pi.path, "--offline", "--mode", "rpc", *flags]
