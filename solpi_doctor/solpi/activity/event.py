"""One thing that happened in a session, with none of its content."""

from dataclasses import dataclass, field
from typing import Literal

from solpi_doctor.pi.sessions.entry_fields import as_time

EventType = Literal[
    "prompt", "request", "call", "then_run", "pack", "recall", "reducer", "plan", "compaction"
]
# Each tool call has exactly one event of these types.
TOOL_EVENTS: tuple[EventType, ...] = ("call", "then_run", "recall", "plan")


@dataclass(slots=True)
class Position:
    """An entry's place in the file and in the tree."""

    line: int
    node: int
    entry: str
    timestamp: str

    @property
    def time(self) -> str | None:
        return as_time(self.timestamp)


@dataclass(slots=True, eq=False)
class Call:
    """A tool call. `command` is the hash of its own command, or of its `then_run`'s."""

    at: Position
    id: str
    tool: str
    command: int | None = None
    has_then_run: bool = False
    is_listed: bool = False
    changes_files: bool = False
    object: str | None = None
    # Kept only when the path imitates a marker, since the result repeats the path.
    deceptive_path: str | None = None


@dataclass(slots=True, eq=False)
class Event:
    """`detail` is a word of a fixed vocabulary, or a name; `numbers` are counts.

    A folded event stands for `times` that are alike, at the place of the last, and sums `numbers`.
    """

    at: Position
    type: EventType
    outcome: str
    call: Call | None = None
    object: str | None = None
    detail: str = ""
    numbers: dict[str, int] = field(default_factory=dict)
    is_resolved: bool = False
    times: int = 1
