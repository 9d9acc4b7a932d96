"""What the checks of the history share: who is to blame, whether it is over, and the words."""

from collections.abc import Iterable, Sequence
from pathlib import PureWindowsPath

from solpi_doctor.catalogue.culprit import Culprit
from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.checks.common.naming import name_of, package_at
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import turn_off, update_package
from solpi_doctor.checks.registry import Need
from solpi_doctor.history.facts import Entry, History, Streak, WayBack
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunPi

HISTORY = Need("the history", lambda facts: facts.history is not None)

_ENTRIES = {
    "prompt": "your prompt",
    "reply": "the model's reply",
    "shell": "a `!` command",
    "summary": "a branch's summary",
}


def history_of(facts: InstallFacts) -> History:
    assert facts.history
    return facts.history


def tool_owner(facts: InstallFacts, tool: str, by_source: str | None) -> str | None:
    """Pi's own word, where it has been asked. None for its own tools."""
    seen = facts.probe.tool(tool) if history_of(facts).is_of_this_machine else None
    if seen is None:
        return by_source
    return seen.owner if seen.owner and facts.inventory.find(seen.owner) else None


def entry_owner(facts: InstallFacts, entry: Entry | None) -> str | None:
    if entry and entry.name and entry.kind != "custom":
        return tool_owner(facts, entry.name, entry.owner)
    return entry.owner if entry else None


def is_tool_gone(facts: InstallFacts, tool: str, by_source: str | None) -> bool:
    """An extension or a server can add a tool later than the stage looks."""
    may_come = by_source or facts.probe.mcp_servers or not history_of(facts).is_of_this_machine
    return facts.probe.has_started and facts.probe.tool(tool) is None and not may_come


def has_changed(facts: InstallFacts, since: str, *parts: str | None) -> bool:
    """A part is a path, the name of one of Pi's files, or "pi"."""
    return any(
        change.at > since
        and not {change.kind, change.path, PureWindowsPath(change.path).name}.isdisjoint(parts)
        for change in history_of(facts).changes
    )


def blamed(facts: InstallFacts, *paths: str | None) -> list[Culprit]:
    return [culprit_of(facts, path) for path in dict.fromkeys(paths) if path]


def remedies_for_culprit(facts: InstallFacts, path: str, *, is_sure: bool = True) -> list[Remedy]:
    """No plan turns an extension off for a suspicion."""
    name = name_of(facts, path)
    update = update_package(facts, package_at(facts, path), None, f"Update {name}")
    lead = (
        "To turn it off, if that does not help"
        if update
        else f"Update or correct {name}. To turn it off"
    )
    off = turn_off(facts, path, lead).but(needs_consent=not is_sure)
    return [update, off] if update else [off]


def moment(at: str) -> str:
    return f"{at[:10]} {at[11:16]} UTC" if at else "an unknown time"


def span(first: str, last: str) -> str:
    if moment(first) == moment(last):
        return f"at {moment(last)}"
    end = f"{last[11:16]} UTC" if first[:10] == last[:10] else moment(last)
    return f"from {moment(first).removesuffix(' UTC')} to {end}"


def in_log(streak: Streak) -> Location:
    return Location(path=streak.log, line=streak.line)


def of(facts: InstallFacts, owner: str | None) -> str:
    return f" of {name_of(facts, owner)}" if owner else ""


def entry_words(facts: InstallFacts, entry: Entry) -> str:
    if entry.kind == "result" and not entry.name:
        return "a tool call that the server sent with no name, and that Pi sends back each time"
    owner = of(facts, entry_owner(facts, entry))
    words = {
        "result": f'a result of the tool "{entry.name}"{owner}',
        "custom": f'a "{entry.name}" message{owner}',
        "compaction": f"a compaction{owner}",
    }.get(entry.kind, _ENTRIES.get(entry.kind, "an entry"))
    return f"{words}, with an image" if entry.has_image else words


def entry_place(entry: Entry) -> str:
    return f"entry {entry.id}" + (f", line {entry.line}" if entry.line else "")


def go_back(log: str, back: WayBack | None) -> Remedy:
    if back is None:
        return Remedy(text="Start a new session with /new. Leave this log as it is.")
    entry, is_prompt = back.entry, back.entry.kind == "prompt"
    choice = {
        "prompt": f"your prompt number {back.prompts}",
        "reply": f"the last reply to your prompt number {back.prompts}",
    }.get(
        entry.kind, f"the {entry.name} result of {entry.at[11:19]} UTC, after prompt {back.prompts}"
    )
    return run_this(
        f"To go on from the last sound point ({entry_place(entry)}), open the session, run /tree, "
        f'choose {choice}, and take "No summary"{". Then send it again" * is_prompt}:',
        RunPi(("--session", log)),
    )


def sentences(*parts: str | None) -> str:
    return " ".join(
        part if part.endswith((".", "?", "!")) else f"{part}." for part in parts if part
    )


def share_a_culprit(one: Finding, other: Finding) -> bool:
    return not _names(one.culprits).isdisjoint(_names(other.culprits))


def _names(culprits: Iterable[Culprit]) -> set[str]:
    return {culprit.name for culprit in culprits}


def confirmed(past: Finding, staged: Finding, codes: Sequence[str]) -> Finding | None:
    """The stage's finding as an error, with the first sentence of the history's."""
    if staged.code not in codes or not share_a_culprit(past, staged):
        return None
    return with_history(past, staged).but(severity="error", basis="observed")


def with_history(past: Finding, staged: Finding) -> Finding:
    lead = past.message.partition(". ")[0]
    return staged.but(message=sentences(staged.message, f"In real use: {lead}"))
