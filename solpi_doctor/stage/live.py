"""Starting the user's own Pi on a stage."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from solpi_doctor.install.probe import Probe
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.file import DEFAULTS
from solpi_doctor.stage.compile_cache import warmed
from solpi_doctor.stage.contents import fill
from solpi_doctor.stage.control import Control, control_environment
from solpi_doctor.stage.conversation import conversation
from solpi_doctor.stage.day import DayPlan, play
from solpi_doctor.stage.environment import staged_environment
from solpi_doctor.stage.flags import extension_flags, users_flags
from solpi_doctor.stage.folder import Stage, empty_stage
from solpi_doctor.stage.guarding import require_guard
from solpi_doctor.stage.journal import Journal
from solpi_doctor.stage.loader_log import LoaderLog
from solpi_doctor.stage.probe_plan import write_plan
from solpi_doctor.stage.quoting import Quoter
from solpi_doctor.stage.reading import RecordReader
from solpi_doctor.stage.record import PROBE_EXTENSION, RunRecord

_TERMINAL = Path(__file__).with_name("terminal.cjs")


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
    safe: Callable[..., str] = str


@dataclass(frozen=True)
class Plan:
    target: Target
    inventory: Inventory
    route: tuple[str, str]
    # Given the stage, and a way to read the run so far.
    day: Callable[[Stage, Callable[[], Run]], DayPlan]
    # The doctor has nothing to do while Pi starts, so other work can begin here.
    once_launched: Callable[[], None] = lambda: None
    # The reducer's route gets a dummy login, if it has none.
    tries_route: bool = False
    # False leaves the compiling of extensions to Pi, so that it can be timed.
    precompiles: bool = True
    control: Control | None = None


@contextmanager
def staged_run(host: Host, toolchain: Toolchain, plan: Plan) -> Iterator[Run]:
    def run_so_far() -> Run:
        talk.catch_up()
        quoter = Quoter(record, stage, toolchain)
        probe = RecordReader(record, stage, environment, quoter).probe(plan.route)
        imports = record.loader.files_by_extension()
        return Run(probe, imports, stage, record, quoter.safe)

    control = plan.control
    with ExitStack() as stack:
        try:
            stage = stack.enter_context(
                empty_stage(host.locations, sandbox=plan.target.sandbox, is_control=bool(control))
            )
            require_guard(stage, toolchain)
            environment = (control_environment if control else staged_environment)(stage, toolchain)
            environment = stack.enter_context(
                warmed(
                    stage,
                    plan.inventory if plan.precompiles else Inventory(unread=()),
                    toolchain,
                    environment,
                    control.compiled if control else None,
                )
            )
            fill(stage, host)
            write_plan(stage, host, plan.inventory, plan.route, plan.tries_route, control)
            day, has_terminal = plan.day(stage, run_so_far), _takes_preloads(toolchain)
            journal = Journal(stage.root / "journal.jsonl")
            record = RunRecord(journal, LoaderLog(stage.working_dir), day.scenes, has_terminal)
            command = [*toolchain.command, *_flags(stage, host, plan, has_terminal)]
            variables = _with_terminal(environment) if has_terminal else environment
            with conversation(stage, record, command, variables, plan.target.timeout) as talk:
                plan.once_launched()
                play(talk, day)
            run = run_so_far()
        except OSError as error:
            why = f"the stage could not be set up ({error.strerror or error})"
            run = Run(Probe(outcome="no-stage", why=why))
        yield run


def _takes_preloads(toolchain: Toolchain) -> bool:
    """A compiled Pi, or one behind a wrapper that was not followed, is played over RPC."""
    return bool(toolchain.invocation or (toolchain.pi and toolchain.pi.kind == "node"))


def _with_terminal(environment: dict[str, str]) -> dict[str, str]:
    preload = f'"--require={_TERMINAL.as_posix()}"'
    options = f"{environment.get('NODE_OPTIONS', '')} {preload}"
    return environment | {"NODE_OPTIONS": options.strip(), "SOLPI_DOCTOR_TERMINAL": preload}


def _flags(stage: Stage, host: Host, plan: Plan, has_terminal: bool) -> list[str]:
    flags = ["--offline", *(() if has_terminal else ("--mode", "rpc"))]
    flags += users_flags(host, str(stage.agent_dir), plan.target.refused_flags)
    if not host.flags.no_session:
        flags += ["--session-dir", str(stage.sessions)]
    others = plan.control.flags() if plan.control else extension_flags(host)
    return [*flags, "-e", PROBE_EXTENSION, *others]
