"""The history as facts. Times are spelled as Pi spells them, and `said` passed the allow-list.

An `owner` is the path of the one extension whose source holds the name in question.
"""

from typing import Literal

from solpi_doctor.pi.settings import Place
from solpi_doctor.system.model import Frozen

EntryKind = Literal[
    "prompt", "reply", "result", "custom", "shell", "compaction", "summary", "tools", "other"
]
RequestFault = Literal[
    "login",
    "billing",
    "no_model",
    "context_full",
    "rejected",
    # Pi or an extension threw, so the provider is not to blame.
    "code",
    "empty",
    "network",
    "server",
    "other",
]


class Entry(Frozen):
    """One entry of a log. `name` is a tool's, or a `customType`."""

    id: str
    kind: EntryKind
    name: str = ""
    line: int | None = None
    at: str = ""
    owner: str | None = None
    has_image: bool = False
    # Its content is not what Pi's types demand.
    is_malformed: bool = False


class Streak(Frozen):
    """The same thing going wrong, with nothing right since. `log` and `line` are of the last."""

    count: int
    first: str
    last: str
    # What changed after this may have cured it. It is later than `last` for a copied record.
    as_of: str
    log: str
    line: int | None = None


class WayBack(Frozen):
    """The last sound entry, and how many of the user's prompts lead up to it."""

    entry: Entry
    prompts: int


class Crash(Frozen):
    at: str
    as_of: str
    # A session log, where Pi keeps no record of its crashes.
    record: str
    said: str
    pi_version: str | None = None
    is_of_this_project: bool = True
    # The first frame that is neither Pi's nor Node's.
    frame: Place | None = None
    owner: str | None = None
    owner_by: Literal["stack", "dependency", "text"] | None = None
    # For a line that was too wide, and that no source holds.
    suspects: tuple[str, ...] = ()
    # The session's last entry, or a call that had no result yet.
    doing: Entry | None = None
    log: str | None = None


class KeySource(Frozen):
    """Where Pi takes a provider's key from. Only the name of a variable is ever kept."""

    kind: Literal["oauth", "literal", "command", "variable", "bare-name", "environment", "unknown"]
    place: Place | None = None
    variable: str | None = None
    is_set: bool = False
    has_stray_characters: bool = False
    # A variable or a file that has a key too, which Pi does not get to.
    overrides: str | None = None


class Provider(Frozen):
    """What this machine says of a provider."""

    key: KeySource
    # Its entry in models.json.
    place: Place | None = None
    address: str | None = None
    context_window: int | None = None
    proxy: str | None = None
    owner: str | None = None


class FailingRequests(Frozen):
    streak: Streak
    provider: str
    model: str
    fault: RequestFault
    status: int | None = None
    said: str = ""
    # Pi's own retries are not counted here.
    prompts: int = 1
    sessions: int = 1
    last_good: str | None = None
    # Whether another model has answered since.
    has_moved_on: bool = False
    # What the provider's text points at.
    tool: str | None = None
    tool_index: int | None = None
    entry: Entry | None = None
    is_about_messages: bool = False
    may_be_about_tools: bool = False
    token_limit: int | None = None
    # For a longer reply than the model gives.
    asks_too_much: bool = False
    # The `compat` setting that leaves out what it refuses.
    compat: tuple[str, bool | str] | None = None
    # Of the tool, or else of the field or the words in the text.
    owner: str | None = None
    # In the failing session, between its last good request and the first bad one.
    added: tuple[Entry, ...] = ()
    way_back: WayBack | None = None
    # None for a log from another machine.
    here: Provider | None = None


class FailingTool(Frozen):
    streak: Streak
    name: str
    way: Literal["code", "text", "command", "arguments", "absent"]
    said: str = ""
    call_id: str = ""
    owner: str | None = None
    # The extension whose source holds the error's words.
    speaker: str | None = None


class UnknownCommand(Frozen):
    streak: Streak
    name: str
    # The extension whose source registers it, and whether that also sends it as a message.
    owner: str | None = None
    is_sent_by_owner: bool = False


class Loop(Frozen):
    streak: Streak
    kind: Literal["compaction", "message", "call"]
    # The tool, the `customType`, or for compactions the model.
    name: str = ""
    owner: str | None = None
    # Of compactions: the least that the context held before one, and Pi's threshold.
    tokens: int | None = None
    context_window: int | None = None
    reserved_tokens: int | None = None


class CacheMisses(Frozen):
    """Of the latest requests that could have reused the one before."""

    streak: Streak
    model: str
    chances: int
    # Only the first request of each prompt is counted.
    at_prompts: bool
    tokens: int
    # The provider bills writes to its cache, so a miss is no accident.
    is_explicit: bool


class ResumeFault(Frozen):
    kind: Literal["gap", "cycle", "shared-id", "orphan", "malformed"]
    entry: Entry
    # What parted a result from its call, or the other entry with the same id.
    other: Entry | None = None
    # Messages that a resume has, and that it loses. For `shared-id`, the entries that repeat one.
    kept: int = 0
    lost: int = 0
    way_back: WayBack | None = None


class Resume(Frozen):
    """A log as Pi would rebuild it."""

    log: str
    session: str
    is_latest: bool = True
    faults: tuple[ResumeFault, ...] = ()
    # The refused requests that it ends with.
    refused: int = 0
    status: int | None = None


class Changed(Frozen):
    kind: Literal["extension", "pi", "file"]
    path: str
    at: str


class Unread(Frozen):
    path: str
    # A clause.
    why: str
    is_too_large: bool = False


class History(Frozen):
    # Nothing before this was read.
    since: str = ""
    sessions: int = 0
    requests: int = 0
    # False for a log that another machine wrote, of which this install says nothing.
    is_of_this_machine: bool = True
    crashes: tuple[Crash, ...] = ()
    failing_requests: tuple[FailingRequests, ...] = ()
    failing_tools: tuple[FailingTool, ...] = ()
    unknown_commands: tuple[UnknownCommand, ...] = ()
    loops: tuple[Loop, ...] = ()
    cache_misses: tuple[CacheMisses, ...] = ()
    resumes: tuple[Resume, ...] = ()
    # When each part of the install last changed. It is read only if something failed.
    changes: tuple[Changed, ...] = ()
    unread: tuple[Unread, ...] = ()
