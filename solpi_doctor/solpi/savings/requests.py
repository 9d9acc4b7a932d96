"""The requests of a conversation, each with the sizes of what was added since the one before."""

import re

from msgspec import Struct
from msgspec.structs import replace

from solpi_doctor.pi.sessions.entries import LogEntry, LoggedMessage
from solpi_doctor.pi.sessions.entry_fields import Fields, count_at, name_at, object_at
from solpi_doctor.solpi.activity.calls import FUSED_TOOLS
from solpi_doctor.solpi.activity.event import Event, LoggedCall, Position
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.reducer import MAX_CHARS

NO_REQUEST = -1
# No reply calls this many tools with a long output. The bound keeps a made-up log quick.
_MOST_OUTPUTS = 64
_SHOWN_LINES = re.compile(r"\[Showing lines (\d{1,9})-(\d{1,9}) of (\d{1,9})")
_NOTE_LENGTH = 1000


class Came:
    """Bits, for what came between two requests. An enum's are slower."""

    PROMPT = 1
    CHANGE = 2
    FUSED_COMMAND = 4
    RECALL = 8
    PLAN = 16
    OTHER_RESULT = 32


class BuildLog(Struct, gc=False):
    """An output that the reducer took, or would take. `tokens` is what its model was sent."""

    bytes: int
    lines: int = 0
    tokens: int = 0
    is_reduced: bool = False


class Output(Struct, gc=False):
    """A tool's result that some mechanism has a hand in. `pack` is its event, if it is eligible."""

    tool: str
    chars: int
    is_error: bool
    pack: Event | None
    log: BuildLog | None


class Compaction(Struct, gc=False):
    """`first_kept` is the first request whose reply stays in the context."""

    first_kept: int
    event: Event
    tokens: float
    cost: float


class Gap(Struct, gc=False):
    """What came after the request `since`. Entries share one, so it is never changed."""

    since: int = NO_REQUEST
    came: int = 0
    chars: int = 0
    outputs: tuple[Output, ...] = ()
    compaction: Compaction | None = None


class Request(Struct, gc=False):
    gap: Gap
    model: str
    timestamp: str
    is_counted: bool
    prompt: float
    cache_read: float
    output: float
    # It only runs commands, after edits that all succeeded.
    follows_up: bool


class RequestReader:
    """Each entry of the log is announced with `enter`, and then described by one `see_` call."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.has_journal = False
        self._gaps = [Gap()]
        self._requests_before: dict[str, int] = {}
        self._logs: dict[str, BuildLog] = {}

    def enter(self, entry_id: str, parent: int) -> None:
        self._gaps.append(self._gaps[parent])
        self._requests_before[entry_id] = len(self.requests)

    def see_reply(self, at: Position, model: str, reply: LoggedMessage, is_counted: bool) -> None:
        usage = reply.usage
        if usage is None or not (prompt := usage.input + usage.cache_read + usage.cache_write):
            return
        gap, self._gaps[-1] = self._gaps[-1], Gap(len(self.requests))
        follows_up = gap.came == Came.CHANGE and _calls_only_bash(reply)
        self.requests.append(
            Request(
                gap,
                model,
                at.timestamp,
                is_counted,
                prompt,
                usage.cache_read,
                usage.output,
                follows_up,
            )
        )

    def see_prompt(self, prompt: LoggedMessage) -> None:
        text = prompt.content if isinstance(prompt.content, str) else "".join(prompt.texts())
        self._add(Came.PROMPT, len(text))

    def see_result(
        self,
        call: LoggedCall,
        result: LoggedMessage,
        text: str,
        has_run: bool,
        pack: Event | None,
        reduction: Event | None,
    ) -> None:
        """`has_run` says that it holds a command's output. `reduction` is the reducer's event."""
        log = self._build_log(call, text, reduction) if reduction else None
        chars = len(text)
        came = _kind_of(call.tool, result.is_error, has_run)
        is_of_note = pack or log or came in (Came.RECALL, Came.PLAN)
        output = Output(call.tool, chars, result.is_error, pack, log) if is_of_note else None
        self._add(came, chars, output)

    def see_journal(self, data: Fields) -> None:
        self.has_journal = True
        call_id, kind = name_at(data, "toolCallId"), data.get("kind")
        if kind == "candidate":
            size, lines = count_at(data, "sourceBytes"), count_at(data, "sourceLines")
            self._logs[call_id] = BuildLog(size, lines)
        elif kind == "applied" and (log := self._logs.get(call_id)):
            usage = object_at(data, "usage")
            log.tokens = sum(count_at(usage, key) for key in ("input", "cacheRead", "cacheWrite"))
            log.is_reduced = True

    def see_compaction(self, entry: LogEntry, event: Event) -> None:
        usage = entry.usage
        compaction = Compaction(
            self._requests_before.get(entry.first_kept_entry_id, len(self.requests)),
            event,
            usage.input + usage.cache_read + usage.cache_write + usage.output if usage else 0,
            usage.cost.total if usage and usage.cost else 0,
        )
        self._gaps[-1] = replace(self._gaps[-1], compaction=compaction)

    def _build_log(self, call: LoggedCall, text: str, reduction: Event) -> BuildLog | None:
        if reduction.outcome is Outcome.PASSED_OVER:
            size = reduction.numbers.get("bytes") or _whole_size(text)
            return BuildLog(size) if size <= MAX_CHARS else None
        log = self._logs.pop(call.id, None)
        return log if log and log.is_reduced else None

    def _add(self, came: int, chars: int, output: Output | None = None) -> None:
        gap = self._gaps[-1]
        outputs = gap.outputs
        if output and len(outputs) < _MOST_OUTPUTS:
            outputs += (output,)
        self._gaps[-1] = Gap(gap.since, gap.came | came, gap.chars + chars, outputs, gap.compaction)


def _calls_only_bash(reply: LoggedMessage) -> bool:
    return {block.name for block in reply.blocks() if block.type == "toolCall"} == {"bash"}


def _whole_size(output: str) -> int:
    """Of one that Pi truncated, by the share of its lines that are shown."""
    note = _SHOWN_LINES.search(output[-_NOTE_LENGTH:])
    first, last, lines = map(int, note.groups()) if note else (1, 1, 1)
    return len(output) * lines // max(1, last - first + 1)


def _kind_of(tool: str, is_error: bool, has_run: bool) -> int:
    if tool in FUSED_TOOLS and (has_run or not is_error):
        return Came.FUSED_COMMAND if has_run else Came.CHANGE
    return _OWN_TOOLS.get(tool, Came.OTHER_RESULT)


_OWN_TOOLS = {"obs_recall": Came.RECALL, "update_plan": Came.PLAN}
