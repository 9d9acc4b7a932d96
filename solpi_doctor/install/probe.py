"""What a run of the staged Pi showed. Paths are the real ones, and free text is scrubbed."""

from typing import Literal

from pydantic import Field

from solpi_doctor.install.scenes import Day, SceneName
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.model import Frozen

ProbeOutcome = Literal[
    "answered",
    # Pi started, but no request reached the scripted model.
    "no-request",
    "timeout",
    "failed",
    # The stage may itself be why Pi failed.
    "stage",
    "no-stage",
    "not-run",
    "static",
    # A running Pi named its own tools. No request was seen.
    "handed-over",
]
FAILED_STARTS: tuple[ProbeOutcome, ...] = ("failed", "timeout")

ShellMatch = Literal["same", "drops-settings", "different"]


class Handler(Frozen):
    path: str
    # None while the extension is being loaded.
    event: str | None = None


class Tool(Frozen):
    name: str
    # The extension's path, or None for Pi's own.
    owner: str | None = None
    active: bool = True
    has_then_run: bool = False
    sent: bool | None = None
    sent_then_run: bool | None = None
    hidden_by: Handler | None = None
    stripped_by: Handler | None = None


class Loaded(Frozen):
    path: str
    builtin: bool = False
    tools: tuple[str, ...] = ()
    hooks: tuple[str, ...] = ()
    tools_without_code: tuple[str, ...] = ()


class ExtensionError(Frozen):
    handler: Handler
    message: str
    place: Place | None = None
    # The first scene in which it threw.
    scene: SceneName | None = None
    # Set when two extensions claim one tool, or one --flag, while they load.
    conflict_tool: str | None = None
    conflict_with: str | None = None
    # After Pi's start: what the extension had gone without, and has for real.
    stage_lacks: str | None = None


class Route(Frozen):
    provider: str
    model: str
    model_known: bool
    has_credentials: bool
    from_extension: bool = False


class Confinement(Frozen):
    """What the staged Pi was kept from, as canaries showed it.

    All but `guarded` is the kernel's doing, and so holds for every program that Pi starts too.
    """

    landlock_abi: int | None = None
    # No write outside the stage.
    writes: bool = False
    # No connection of these kinds.
    tcp: bool = False
    udp: bool = False
    local_sockets: bool = False
    # No signal to a process outside.
    signals: bool | None = None
    # No process survives the run, however it was started.
    processes: bool = False
    # The guard in Pi's own process refused writes and connections. Unless the kernel confines
    # well, it also let no program start.
    guarded: bool | None = None
    # Why the kernel does not stop writes.
    why_not: str = ""

    @property
    def confines_well(self) -> bool:
        """Whether the kernel makes it safe to start an unknown program."""
        return self.writes and self.tcp and self.udp and self.local_sockets

    @property
    def refuses_programs(self) -> bool:
        return bool(self.guarded) and not self.confines_well


class Effect(Frozen):
    """What a handler was seen to do to a call, a result, the context or a compaction."""

    handler: Handler
    kind: Literal["changed", "blocked", "cancelled"]


class Denial(Frozen):
    """Something that an extension wanted, and that the stage kept from it.

    The handler's path is empty when the probe could not tell whose code it was.
    """

    handler: Handler
    kind: Literal["write", "connection", "program", "signal", "file", "model"]
    # A path, a host or a program's name.
    what: str
    why: str = ""


class McpServer(Frozen):
    """An enabled entry of an mcp.json."""

    name: str
    path: str
    # A clause. What Pi then says of the server is the stage's doing, and its tools are unknown.
    not_started: str | None = None


class FlagRefusal(Frozen):
    flags: tuple[str, ...]
    said: str


class TimeUsed(Frozen):
    path: str
    ms: int


class Unfinished(Frozen):
    """How a run ended that did not come to its scripted end."""

    how: Literal["timeout", "stalled", "exited", "endless", "stopped"]
    scene: SceneName | None = None
    # For a crash, its event is that of the handler from which the failing work began, if one did.
    handler: Handler | None = None
    said: str = ""
    stage_lacks: str | None = None
    # For a timeout: the extensions that used the most.
    time_used: tuple[TimeUsed, ...] = ()


class Suspicion(Frozen):
    """A failure at Pi's start that the control did not bear out."""

    # None when nothing points at an extension.
    handler: Handler | None = None
    how: Literal["threw", "exited", "hung"]
    said: str = ""
    # In the control it did not happen, or it followed a refusal, or it could not be tried.
    control: Literal["passed", "lacked", "not-run"] = "not-run"
    # What the control lacked, or a clause that says why it was not run.
    why: str = ""
    # The rest of the answer is from a start without the extension.
    is_set_aside: bool = False

    @property
    def stops_pi(self) -> bool:
        return self.how != "threw" or not (self.handler and self.handler.event)


class Race(Frozen):
    """A brief timer that ends Pi, if its session is left before it has run out."""

    handler: Handler
    ms: int


class Probe(Frozen):
    outcome: ProbeOutcome
    # A clause that says why there is no answer.
    why: str = ""
    culprit: Handler | None = None
    pi_version: str | None = None
    node_version: str | None = None
    trusted: bool | None = None
    tools: tuple[Tool, ...] | None = None
    extensions: tuple[Loaded, ...] | None = None
    errors: tuple[ExtensionError, ...] = ()
    route: Route | None = None
    confinement: Confinement | None = None
    # None in an old bundle, where only the hooks' presence is known.
    effects: tuple[Effect, ...] | None = None
    shortfalls: tuple[Denial, ...] = ()
    # How the process that a tool started compares with what Pi's own bash would start.
    shells: dict[str, ShellMatch] = Field(default_factory=dict)
    unfinished: Unfinished | None = None
    races: tuple[Race, ...] = ()
    # How the day ended again, each time that the culprit was set aside.
    later_ends: tuple[Unfinished, ...] = ()
    # Pi exits on these. The rest of the answer is from a start without them.
    refused_flags: tuple[FlagRefusal, ...] = ()
    suspicions: tuple[Suspicion, ...] = ()
    day: Day | None = None
    # Whether Pi had the real skills, prompt templates, themes and context files.
    has_resources: bool | None = None
    mcp_servers: tuple[McpServer, ...] | None = None

    @property
    def has_started(self) -> bool:
        """Whether Pi got far enough to name its tools."""
        return self.tools is not None

    @property
    def failed_to_start(self) -> bool:
        """Not the opposite: a Pi that was never tried has neither started nor failed."""
        return self.outcome in FAILED_STARTS

    @property
    def own_errors(self) -> list[ExtensionError]:
        """Less those that the stage may have caused."""
        suspects = self.suspects
        return [
            error
            for error in self.errors
            if not error.stage_lacks and error.handler.path not in suspects
        ]

    @property
    def suspects(self) -> set[str]:
        """The extensions that did not start as they may for real. No later failure counts."""
        return {suspicion.handler.path for suspicion in self.suspicions if suspicion.handler}

    @property
    def has_unverified_failure(self) -> bool:
        has_error = any(error.stage_lacks for error in self.errors)
        return bool(self.suspicions or self.unverified_ends or has_error)

    @property
    def unverified_ends(self) -> list[Unfinished]:
        return [end for end in (self.unfinished, *self.later_ends) if end and end.stage_lacks]

    def tool(self, name: str) -> Tool | None:
        return next((tool for tool in self.tools or () if tool.name == name), None)
