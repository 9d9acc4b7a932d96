"""What an entry inherits from those above it in the tree."""

from typing import NamedTuple

from msgspec import Struct, field

from solpi_doctor.pi.sessions.entries import LoggedMessage
from solpi_doctor.pi.sessions.entry_fields import name_at, object_at, objects_in
from solpi_doctor.solpi.activity.compaction import Boundary
from solpi_doctor.solpi.activity.event import Event, LoggedCall
from solpi_doctor.solpi.activity.outcome import Outcome

_TOOLS_OF_INTEREST = ("edit", "write", "obs_recall", "codemode")


class SentTools(NamedTuple):
    """The tools that the model is sent, and whether each has `then_run`. Older Pi logs none."""

    then_run: dict[str, bool]
    since: str | None


def tools_after(
    tools: SentTools | None, system: LoggedMessage, time: str | None
) -> SentTools | None:
    if system.tools_added is None and system.tools_removed is None:
        return tools
    then_run = dict(tools.then_run) if tools else {}
    for tool in objects_in(system.tools_removed):
        then_run.pop(name_at(tool, "name"), None)
    for tool in objects_in(system.tools_added):
        if (name := name_at(tool, "name")) in _TOOLS_OF_INTEREST:
            then_run[name] = "then_run" in object_at(object_at(tool, "parameters"), "properties")
    return tools if tools and tools.then_run == then_run else SentTools(then_run, time)


class LoggedTurn(Struct):
    """One reply of the model and what followed it. Some providers reuse call ids in each reply."""

    context_tokens: int = 0
    calls: dict[str, list[LoggedCall]] = field(default_factory=dict)
    waiting: set[LoggedCall] = field(default_factory=set)
    reductions: dict[str, Event] = field(default_factory=dict)
    # Fallbacks that name no call. Each belongs to one of the results to come.
    unclaimed: dict[Outcome, list[Event]] = field(default_factory=dict)
    boundary: Boundary | None = None
    went_on: bool = False

    def ask(self, call: LoggedCall) -> None:
        same_id = self.calls.setdefault(call.id, [])
        call.repeat = len(same_id)
        same_id.append(call)
        self.waiting.add(call)

    def answer(self, call_id: str) -> LoggedCall | None:
        same_id = self.calls.get(call_id)
        if not same_id:
            return None
        call = same_id.pop(0) if len(same_id) > 1 else same_id[0]
        self.waiting.discard(call)
        return call

    def unanswered(self) -> list[LoggedCall]:
        return [call for calls in self.calls.values() for call in calls if call in self.waiting]

    def is_settled(self) -> bool:
        """Whether nothing is left for a later entry to change, on whichever branch."""
        return not self.waiting and self.boundary is None
