"""Starting the user's own Pi on a stage."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

from solpi_doctor.install.probe import Probe
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.file import DEFAULTS
from solpi_doctor.stage.compile_cache import warmed
from solpi_doctor.stage.contents import fill
from solpi_doctor.stage.conversation import Conversation
from solpi_doctor.stage.environment import staged_environment
from solpi_doctor.stage.flags import extension_flags, users_flags
from solpi_doctor.stage.folder import Stage, empty_stage
from solpi_doctor.stage.guarding import require_guard
from solpi_doctor.stage.probe_plan import write_plan
from solpi_doctor.stage.reading import RecordReader
from solpi_doctor.stage.record import PROBE_EXTENSION, RunRecord
from solpi_doctor.stage.script import Script


def route_of(config: dict[str, Any] | None) -> tuple[str, str]:
    """The provider and model that the reducer would call."""
    values = config or DEFAULTS
    return values["evidencePreservingReducerProvider"], values["evidencePreservingReducerModel"]


@dataclass(frozen=True)
class Run:
    """`stage` exists only until the `staged_run` block ends."""

    probe: Probe
    imports: dict[str, list[str]] = field(default_factory=dict)
    stage: Stage | None = None
    record: RunRecord | None = None
    # Makes a text of the run fit for a report: real paths, no secret, one short line.
    safe: Callable[[str], str] = str


@dataclass(frozen=True)
class Plan:
    target: Target
    inventory: Inventory
    route: tuple[str, str]
    script: Script
    at_first_request: Callable[[Run], None]
    # The doctor has nothing to do while Pi starts, so other work can begin here.
    once_launched: Callable[[], None]
    # False leaves the compiling of extensions to Pi, so that it can be timed.
    precompiles: bool = True


@contextmanager
def staged_run(host: Host, toolchain: Toolchain, plan: Plan) -> Iterator[Run]:
    def run_so_far(record: RunRecord) -> Run:
        reader = RecordReader(record, stage, environment, toolchain)
        imports = record.loader.files_by_extension()
        return Run(reader.probe(plan.route), imports, stage, record, reader.safe)

    with ExitStack() as stack:
        try:
            stage = stack.enter_context(empty_stage(host.locations, sandbox=plan.target.sandbox))
            require_guard(stage, toolchain)
            environment = staged_environment(stage, toolchain)
            environment = stack.enter_context(
                warmed(
                    stage,
                    plan.inventory if plan.precompiles else Inventory(unread=()),
                    toolchain,
                    environment,
                )
            )
            fill(stage, host)
            write_plan(stage, host, plan.inventory, plan.route)
            conversation = Conversation(
                stage, plan.script, lambda record: plan.at_first_request(run_so_far(record))
            )
            command = [*toolchain.command, *_flags(stage, host, plan.target)]
            conversation.hold(command, environment, plan.target.timeout, plan.once_launched)
            run = run_so_far(conversation.record)
        except OSError as error:
            why = f"the stage could not be set up ({error.strerror or error})"
            run = Run(Probe(outcome="no-stage", why=why))
        yield run


def _flags(stage: Stage, host: Host, target: Target) -> list[str]:
    flags = ["--offline", "--mode", "rpc"]
    flags += users_flags(host, str(stage.agent_dir), target.refused_flags)
    if not host.flags.no_session:
        flags += ["--session-dir", str(stage.sessions)]
    return [*flags, "-e", PROBE_EXTENSION, *extension_flags(host)]
