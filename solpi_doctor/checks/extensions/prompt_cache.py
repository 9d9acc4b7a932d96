"""Whether each request begins with the one before."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.day import PROMPT_CACHE_BROKEN
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import WHOLE_RUN
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import find_culprit, turn_off
from solpi_doctor.checks.registry import Need, check
from solpi_doctor.install.costs import CHARS_PER_TOKEN
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.requests import CacheBreak, RequestPart

_PLACES: dict[RequestPart, str] = {
    "tools": "the list of tools, at tool {}",
    "system": "the system prompt, at line {}",
    "messages": "the conversation, at message {}",
}
_KEEP_STEADY = "keep what was sent the same, and put what changes in a new message at the end"
_THREE_PROMPTS = Need(
    "the prompt cache", lambda facts: facts.requests.cache_breaks is not None, rests_on=WHOLE_RUN
)


@check("requests", needs=(_THREE_PROMPTS,))
def check_prompt_cache(facts: InstallFacts) -> Iterator[Finding]:
    for broken in facts.requests.cache_breaks or ():
        path = broken.handler.path if broken.handler else None
        if path and (facts.is_solpi(path) or not facts.inventory.find(path)):
            continue
        doer = "Something"
        if broken.handler and path:
            doer = f"The {broken.handler.event} handler of {name_of(facts, path)}"
        place = _PLACES[broken.part].format(broken.position)
        lead = "Look for a setting of its own that keeps that steady. To turn it off"
        yield PROMPT_CACHE_BROKEN.finding(
            "prompt cache",
            f"{doer} changes {place}, on every prompt. {_cost(broken)}",
            turn_off(facts, path, lead, mend=_KEEP_STEADY) if path else find_culprit(),
            severity="info" if broken.is_bounded else None,
            location=source_of(facts, path) if path else None,
            culprits=[culprit_of(facts, path)] if path else [],
        )


def _cost(broken: CacheBreak) -> str:
    tokens = broken.chars_paid_again // CHARS_PER_TOKEN
    share = broken.chars_paid_again / max(broken.chars, 1)
    on_stage = f"about {tokens:,} tokens ({share:.0%} of the request) on the stage"
    if broken.is_bounded:
        return f"Each prompt pays again for the latest turns: {on_stage}."
    return f"Each prompt pays again for the whole conversation: {on_stage}, and more as it grows."
