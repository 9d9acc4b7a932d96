"""What each extension costs in time and in size."""

from typing import Literal

from solpi_doctor.system.model import Frozen

# In the place of an event: Pi imports the extension's module, and then calls its factory.
LOAD = "load"
# An estimate for English and code. Each model counts in its own way.
CHARS_PER_TOKEN = 4

# "pi" is what is left: Pi's own prompt, the user's first words and the JSON around it all.
PartKind = Literal["pi", "system-prompt", "context-file", "skills", "tools", "mcp-server", "hooks"]


class Span(Frozen):
    """The loading of an extension, or one call of one of its handlers."""

    event: str
    phase: Literal["start", "prompt"]
    ms: float
    cpu_ms: float = 0
    # For how long Pi could have run, but had no core. None where the kernel does not tell.
    queued_ms: float | None = None
    # Some file was not in the compile cache.
    compiled: bool = False
    # The stage refused it a write, a connection or a model, so it may have been retrying.
    hindered: bool = False


class Leftover(Frozen):
    """Something that an extension started, and that still held Node after session_shutdown."""

    kind: Literal["interval", "timeout", "watcher", "server", "child"]
    # The handler that started it, if one did.
    event: str | None = None
    ms: int | None = None
    # It might end by itself, or be started only where Pi has a UI.
    may_end: bool = False


class ExtensionCost(Frozen):
    path: str
    spans: tuple[Span, ...] = ()
    # The part of its load that went to its factory.
    factory_ms: float = 0
    # In the first request. None when there was none.
    tool_chars: int | None = None
    text_chars: int | None = None
    leftovers: tuple[Leftover, ...] = ()

    def ms_in(self, phase: str) -> float:
        return sum(span.ms for span in self.spans if span.phase == phase)

    @property
    def was_cold(self) -> bool:
        return any(span.compiled for span in self.spans)


class RequestPart(Frozen):
    kind: PartKind
    # A file, an extension, a package's or a skills' folder, or an MCP server. None for Pi's own.
    source: str | None = None
    # Of skills or tools.
    count: int | None = None
    # Below 0 for hooks that take away more than they add.
    chars: int


class Costs(Frozen):
    """Each default means that the fact could not be had."""

    extensions: tuple[ExtensionCost, ...] | None = None
    # From the start of Pi's process to the end of its last start-up handler.
    start: Span | None = None
    # The body of the first request, and what it is made of.
    request_chars: int | None = None
    parts: tuple[RequestPart, ...] | None = None
    # The machine's load average for each of its cores.
    load_per_core: float | None = None
