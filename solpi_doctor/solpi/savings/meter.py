"""Taking from a log, as it streams, what each request cost and what it held."""

from collections.abc import Callable

from solpi_doctor.pi.sessions.entries import LogEntry, LoggedMessage, usage_in
from solpi_doctor.pi.sessions.entry_fields import Fields, name_at
from solpi_doctor.pi.sessions.usage import TokenUsage
from solpi_doctor.solpi.activity.event import Position
from solpi_doctor.solpi.receipt import JOURNAL_TYPE
from solpi_doctor.solpi.savings.bill import Bill, Purpose
from solpi_doctor.solpi.savings.requests import RequestReader

MOST_REPLAYED_ENTRIES = 50_000

_SUMMARIES = ("compaction", "branch_summary")


class Meter:
    """Only the entries for which `counts` is true are billed.

    `requests` becomes None when the log is too long to keep them for a replay.
    """

    def __init__(self, counts: Callable[[Position], object] = bool) -> None:
        self.counts = counts
        self.bill = Bill()
        self.requests: RequestReader | None = RequestReader()
        self._model = ""

    def enter(self, at: Position, parent: int) -> None:
        if at.node > MOST_REPLAYED_ENTRIES:
            self.requests = None
        elif self.requests:
            self.requests.enter(at.entry, parent)

    def see_reply(self, at: Position, model: str, reply: LoggedMessage) -> None:
        self._model = model
        if is_counted := bool(self.counts(at)):
            self.bill.charge(model, "conversation", reply.usage)
        if self.requests:
            self.requests.see_reply(at, model, reply, is_counted)

    def see_tool_usage(self, at: Position, usage: TokenUsage) -> None:
        self._charge(at, "", "other", usage)

    def see_other(self, at: Position, entry: LogEntry, data: Fields) -> None:
        if entry.custom_type == JOURNAL_TYPE:
            # The entry that follows this one repeats its usage.
            if data.get("kind") == "provider_response":
                model = _model(name_at(data, "provider"), name_at(data, "model"))
                self._charge(at, model, "reducer", usage_in(data))
            if self.requests:
                self.requests.see_journal(data)
        elif entry.usage and entry.type in _SUMMARIES:
            # Pi has the session's model write a summary. An extension may use any.
            self._charge(at, "" if entry.from_hook else self._model, "summary", entry.usage)
        elif entry.usage and entry.type == "usage":
            self._charge(at, _model(entry.provider, entry.model), "other", entry.usage)

    def _charge(self, at: Position, model: str, purpose: Purpose, usage: TokenUsage | None) -> None:
        if self.counts(at):
            self.bill.charge(model, purpose, usage)


def _model(provider: str, model: str) -> str:
    return f"{provider}/{model}".strip("/")
