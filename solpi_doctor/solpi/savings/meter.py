"""Taking from a log, as it streams, what each request cost."""

from collections.abc import Callable

from solpi_doctor.pi.sessions.entries import LogEntry, LoggedMessage, usage_in
from solpi_doctor.pi.sessions.entry_fields import Fields, name_at
from solpi_doctor.pi.sessions.usage import TokenUsage
from solpi_doctor.solpi.activity.event import Position
from solpi_doctor.solpi.receipt import JOURNAL_TYPE
from solpi_doctor.solpi.savings.bill import Bill, Purpose
from solpi_doctor.solpi.savings.spending import Spending

_SUMMARIES = ("compaction", "branch_summary")


class Meter:
    """Only the entries for which `counts` is true are billed. Without it, all are."""

    def __init__(self, counts: Callable[[Position], object] | None = None) -> None:
        self._counts = counts
        self._bill = Bill()
        self._model = ""

    def see_reply(self, at: Position, model: str, reply: LoggedMessage) -> None:
        self._model = model
        self._charge(at, model, "conversation", reply.usage)

    def see_result(self, at: Position, result: LoggedMessage) -> None:
        if result.usage:
            self._charge(at, "", "other", result.usage)

    def see_other(self, at: Position, entry: LogEntry, data: Fields) -> None:
        if entry.custom_type == JOURNAL_TYPE:
            # The entry that follows this one repeats its usage.
            if data.get("kind") == "provider_response":
                model = _model(name_at(data, "provider"), name_at(data, "model"))
                self._charge(at, model, "reducer", usage_in(data))
        elif entry.usage and entry.type in _SUMMARIES:
            # Pi has the session's model write a summary. An extension may use any.
            self._charge(at, "" if entry.from_hook else self._model, "summary", entry.usage)
        elif entry.usage and entry.type == "usage":
            self._charge(at, _model(entry.provider, entry.model), "other", entry.usage)

    def spending(self) -> Spending:
        return Spending(bill=self._bill.lines())

    def _charge(self, at: Position, model: str, purpose: Purpose, usage: TokenUsage | None) -> None:
        if self._counts is None or self._counts(at):
            self._bill.charge(model, purpose, usage)


def _model(provider: str, model: str) -> str:
    return f"{provider}/{model}".strip("/")
