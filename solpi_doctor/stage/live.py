"""Starting the user's own Pi on a stage."""

import os
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from solpi_doctor.install.probe import Probe
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.file import DEFAULTS
from solpi_doctor.stage.compile_cache import warmed
from solpi_doctor.stage.contents import fill
from solpi_doctor.stage.conversation import PROBE_EXTENSION, Part, RunRecord, converse
from solpi_doctor.stage.credentials import known_secrets
from solpi_doctor.stage.environment import staged_environment
from solpi_doctor.stage.folder import Stage, empty_stage
from solpi_doctor.stage.reading import Digest
from solpi_doctor.stage.script import Script


def route_of(config: dict[str, Any] | None) -> tuple[str, str]:
    """The provider and model that the reducer would call."""
    values = config or DEFAULTS
    return values["evidencePreservingReducerProvider"], values["evidencePreservingReducerModel"]


@dataclass(frozen=True)
class Plan:
    # The words that start Pi, ahead of its flags.
    command: list[str]
    target: Target
    script: Script = field(default_factory=Script)
    route: tuple[str, str] = route_of(None)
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
    deadline = time.monotonic() + plan.target.patience
    secrets = known_secrets(host.locations)

    def digested(record: RunRecord) -> Run:
        digest = Digest(record, stage, environment, secrets)
        return Run(digest.probe(plan.route), digest.imports(), stage, record)

    def begin(record: RunRecord) -> None:
        if plan.at_first_request:
            plan.at_first_request(digested(record))

    with ExitStack() as stack:
        try:
            stage = stack.enter_context(empty_stage(host.locations, sandbox=False))
            environment = staged_environment(stage, toolchain.node)
            stack.enter_context(warmed(stage, host, toolchain, environment))
            fill(stage, host)
            part = Part(plan.script, plan.route, begin)
            run = digested(
                converse(stage, _command(stage, host, plan), environment, part, deadline)
            )
        except OSError as error:
            why = f"the stage could not be set up ({error.strerror or error})"
            run = Run(Probe(outcome="no-stage", why=why))
        yield run


def _command(stage: Stage, host: Host, plan: Plan) -> list[str]:
    flags = host.flags.forwarded()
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
    return [*plan.command, "--offline", "--mode", "rpc", *flags]
