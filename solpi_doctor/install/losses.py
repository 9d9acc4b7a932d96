"""What was set, listed or on disk and went unused, and what Pi complained of."""

from typing import Literal

from solpi_doctor.install.probe import Handler
from solpi_doctor.install.scenes import SceneName
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.model import Frozen

ResourceKind = Literal[
    "extension", "skill", "prompt", "theme", "key binding", "provider", "package", "file"
]


class Overwrite(Frozen):
    what: Literal["editor", "footer", "header", "summary", "system prompt"]
    loser: str
    winner: Handler


class Unused(Frozen):
    """A resource that Pi did not load, or loaded with a complaint."""

    kind: ResourceKind
    # "complaint" is one that Pi loaded all the same.
    cause: Literal[
        "refused",
        "collision",
        "absent",
        "overlooked",
        "dead link",
        "misplaced",
        "misdirected",
        "empty",
        "complaint",
    ]
    # Its file, or its name if it has none.
    name: str
    # A clause.
    why: str = ""
    # For a collision: the file that Pi uses.
    winner: str | None = None
    # The entry that names it, and the keys that lead there.
    listed_at: Place | None = None
    keys: tuple[str | int, ...] = ()
    # The name, the folder or the entry point that was probably meant.
    meant: str | None = None
    # The extension that seeks a misdirected file at `meant`.
    by: str | None = None


class McpFailure(Frozen):
    name: str
    cause: Literal["entry", "type", "program", "handshake"]
    why: str
    place: Place
    # A key that the entry cannot have, and the one that was probably meant.
    misspelt: tuple[str, str] | None = None
    # It would fetch itself, or was given dummies for its keys.
    may_lack: bool = False


class Complaint(Frozen):
    """A warning or an error on Pi's screen, or a line that an extension printed past it."""

    level: Literal["warning", "error", "print"]
    text: str
    scene: SceneName
    # The extension that said it. None for Pi's own.
    path: str | None = None
    # It tells of a failure, and the stage kept nothing from that extension.
    is_a_failure: bool = False


class FailedCall(Frozen):
    """An ordinary call of one of Pi's own tools, which a hook made fail."""

    tool: str
    said: str
    handler: Handler


class Losses(Frozen):
    """Each default means that the fact could not be had."""

    overwrites: tuple[Overwrite, ...] | None = None
    unused: tuple[Unused, ...] = ()
    mcp_failures: tuple[McpFailure, ...] = ()
    failed_calls: tuple[FailedCall, ...] = ()
    complaints: tuple[Complaint, ...] = ()
    # The events that this Pi raises.
    events: tuple[str, ...] | None = None
