"""The report of `profile`. Times are by the wall clock, and sizes are in characters."""

from typing import Literal

from solpi_doctor.install.costs import PartKind
from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen


class HookTime(Frozen):
    event: str
    phase: Literal["start", "prompt"]
    ms: int


class Share(Frozen):
    startup_ms: int
    # Null when no request reached the scripted model, and for Pi itself, whose part is not timed.
    prompt_ms: int | None
    request_chars: int | None
    # The first start's figure, when that start had to compile.
    cold_startup_ms: int | None


class ExtensionProfile(Share):
    path: str
    # Its package's name, or else its own.
    name: str
    # Its package's source, and its file in that package. Null for a loose extension.
    package: str | None
    entry: str | None
    import_ms: int
    factory_ms: int
    hooks: tuple[HookTime, ...]
    tool_chars: int | None
    text_chars: int | None
    # Cold: it compiled something even in the start that `startup_ms` comes from.
    compile_cache: Literal["warm", "cold"]
    # The sandbox refused something while it ran, so its times may hold retries.
    hindered: bool


class PackageProfile(Share):
    """The sum of a package's extensions and skills, or one loose extension."""

    name: str
    extensions: tuple[str, ...]


class Part(Frozen):
    """A part of the first request."""

    kind: PartKind
    # A package, a loose extension, a file, a folder of skills, an MCP server, or Pi.
    name: str
    # The source of the package that it comes from.
    package: str | None = None
    # Of skills or tools.
    count: int | None = None
    # Null when it was not measured. Below 0 for hooks that take away more than they add.
    chars: int | None
    # An estimate.
    tokens: int | None


class ProfileReport(Report):
    command: Literal["profile"] = "profile"
    pi_version: str | None
    # Null when Pi did not start.
    total: Share | None = None
    # All that belongs to no package and no extension.
    pi: Share | None = None
    # The part of the total start for which Pi waited for a core. Null where that is not known.
    queued_ms: int | None = None
    # Both by their time at start, the longest first.
    extensions: tuple[ExtensionProfile, ...] = ()
    packages: tuple[PackageProfile, ...] = ()
    # The largest first. They sum to the total's `request_chars`.
    parts: tuple[Part, ...] = ()

    def is_complete(self) -> bool:
        return self.total is not None
