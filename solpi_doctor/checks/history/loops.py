"""Sessions that end going round in circles."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons.history import SESSION_LOOPS
from solpi_doctor.checks.common.naming import name_of, spelled
from solpi_doctor.checks.history.telling import (
    HISTORY,
    blamed,
    has_changed,
    history_of,
    in_log,
    of,
    remedies_for_culprit,
    sentences,
    span,
    tool_owner,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.history.facts import Loop
from solpi_doctor.install.facts import InstallFacts

# Pi's defaults for `compaction.reserveTokens` and `compaction.keepRecentTokens`.
_RESERVED, _KEPT = 16_384, 20_000


@check("history", needs=(HISTORY,))
def check_loops(facts: InstallFacts) -> Iterator[Finding]:
    for loop in history_of(facts).loops:
        tell = {"compaction": _compactions, "message": _messages, "call": _calls}[loop.kind]
        message, remedies, owner = tell(facts, loop)
        parts = (owner,) if owner else ("settings.json", "models.json")
        if not has_changed(facts, loop.streak.as_of, *parts):
            yield SESSION_LOOPS.finding(
                loop.kind,
                message,
                remedies,
                basis="inferred" if owner and loop.kind == "compaction" else "observed",
                location=in_log(loop.streak),
                culprits=blamed(facts, owner),
            )


def _times(loop: Loop) -> str:
    return f"{loop.streak.count:,} times, {span(loop.streak.first, loop.streak.last)}"


def _compactions(facts: InstallFacts, loop: Loop) -> tuple[str, list[Remedy], str | None]:
    lead = f"The session was compacted {_times(loop)}, with hardly a reply in between"
    held = f"It held as little as {loop.tokens:,} tokens before one" if loop.tokens else None
    kept, window = facts.machine.keep_recent, loop.context_window
    reserved = _RESERVED if loop.reserved_tokens is None else loop.reserved_tokens
    # Pi's own threshold explains it, unless the context was well below that.
    is_pis = (loop.tokens or 0) >= window - reserved if window else reserved > 2 * _RESERVED
    if loop.owner and not is_pis:
        words = f"{name_of(facts, loop.owner)} starts or makes compactions"
        remedies = remedies_for_culprit(facts, loop.owner, is_sure=False)
        raised = Remedy(text="If it has a threshold of its own, raise that.")
        return sentences(lead, held, words), [raised, *remedies], loop.owner
    words = (
        f"Pi compacts when fewer than reserveTokens ({reserved:,}) of the context window"
        f"{f' ({window:,})' if window else ''} are free, and keeps keepRecentTokens "
        f"({kept.tokens if kept else _KEPT:,}) and the system prompt"
    )
    where = spelled(kept.place) if kept else facts.locations.settings_path("user")
    fix = f'Under "compaction" ({where}), lower "reserveTokens" or "keepRecentTokens"'
    if window:
        fix += f", to at most {window // 8:,} and {window // 4:,}. If the model holds more, raise "
        fix += 'its "contextWindow" in models.json'
    return sentences(lead, held, words), [Remedy(text=f"{fix}.")], None


def _messages(facts: InstallFacts, loop: Loop) -> tuple[str, list[Remedy], str | None]:
    what = f'A "{loop.name}" message' if loop.name else "The same prompt"
    message = f"{what}{of(facts, loop.owner)} followed each reply at once and began another turn, "
    message += f"{_times(loop)}. None of those turns called a tool."
    if loop.owner:
        return message, remedies_for_culprit(facts, loop.owner), loop.owner
    return message, [Remedy(text="Turn off the extension that sends it.")], None


def _calls(facts: InstallFacts, loop: Loop) -> tuple[str, list[Remedy], str | None]:
    tool = f'"{loop.name}"{of(facts, tool_owner(facts, loop.name, loop.owner))}'
    message = f"The model made the same call of {tool} and got the same result, {_times(loop)}."
    hooks = [name_of(facts, path) for path in facts.others_with_hook("context")]
    if hooks and history_of(facts).is_of_this_machine:
        message += f" These can change what it sees of a result: {', '.join(hooks)}."
    fix = "Go back to before the first of them with /tree, or pick another model with /model."
    return message, [Remedy(text=fix)], None
