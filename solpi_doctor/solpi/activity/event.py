"""One thing that happened in a session, with none of its content."""

from msgspec import Struct

from solpi_doctor.pi.sessions.entry_fields import as_time
from solpi_doctor.solpi.activity.outcome import EventType, Outcome

# Each tool call has exactly one event of these types.
TOOL_EVENTS: tuple[EventType, ...] = ("call", "then_run", "recall", "plan")
TOOL_ERROR = "tool"


class Position(Struct, gc=False):
    """An entry's place in the file and in the tree."""

    line: int
    node: int
    entry: str
    timestamp: str

    @property
    def time(self) -> str | None:
        return as_time(self.timestamp)


class LoggedCall(Struct, eq=False, gc=False):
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
    # How many earlier calls in its reply have the same id.
    repeat: int = 0


class Event(Struct, eq=False):
    """`detail` is a word of a fixed vocabulary, or a name; `numbers` are counts.

    `error` is why a request failed; or TOOL_ERROR, for a failed call whose outcome is no failure.
    A folded event stands for `times` that are alike, at the place of the last, and sums `numbers`.
    """

    at: Position
    type: EventType
    outcome: Outcome
    call: LoggedCall | None = None
    detail: str = ""
    numbers: dict[str, int] = {}
    error: str = ""
    object: str | None = None
    is_resolved: bool = False
    times: int = 1
    earlier_call_ids: list[str] | None = None

    def call_ids(self) -> list[str]:
        if self.call is None:
            return []
        return [*(self.earlier_call_ids or ()), self.call.id]
