"""Poor hits in a provider's prompt cache."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons.day import PROMPT_CACHE_BROKEN
from solpi_doctor.checks.history.telling import (
    HISTORY,
    has_changed,
    history_of,
    in_log,
    sentences,
    with_history,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunPi


def _on_stage(past: Finding, staged: Finding) -> Finding | None:
    if staged.code != PROMPT_CACHE_BROKEN.code:
        return None
    return with_history(past, staged).but(severity="warning")


@check("history", needs=(HISTORY,), joins=_on_stage)
def check_cache_hits(facts: InstallFacts) -> Iterator[Finding]:
    breaks = facts.requests.cache_breaks
    for misses in history_of(facts).cache_misses:
        streak = misses.streak
        if not breaks and has_changed(facts, streak.as_of, "extension", "settings.json"):
            continue
        unit = "prompts" if misses.at_prompts else "requests"
        is_suspect = misses.is_explicit and facts.inventory.loading
        without = run_this("Compare a session without extensions:", RunPi(("--no-extensions",)))
        gateway = Remedy(text="If a gateway spreads requests over servers, pin it to one.")
        yield PROMPT_CACHE_BROKEN.finding(
            misses.model,
            sentences(
                f"{streak.count} of the last {misses.chances} {unit} to {misses.model} missed "
                f"its cache, and paid again for {misses.tokens:,} tokens",
                None if breaks is None else "No extension changed the requests on the stage",
            ),
            [without, gateway] if facts.inventory.loading else gateway,
            basis="inferred",
            # A cache that the provider fills by itself promises no hit.
            severity=None if is_suspect else "info",
            location=in_log(streak),
            about="hits",
        )
