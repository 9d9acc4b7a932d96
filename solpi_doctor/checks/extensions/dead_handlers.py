"""Handlers for events that this Pi never raises."""

from collections.abc import Iterator
from difflib import get_close_matches

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons.candidate import PI_API_MISSING
from solpi_doctor.checks.common.naming import name_of, source_of
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Loaded
from solpi_doctor.pi.versions import LATER_EVENTS, REPLACED_EVENTS
from solpi_doctor.system.text import printable


@check("packages", observes=(START,))
def check_dead_handlers(facts: InstallFacts) -> Iterator[Finding]:
    raised = facts.losses.events or ()
    for loaded in facts.probe.extensions or ():
        dead = [event for event in loaded.hooks if event not in raised]
        if raised and dead and not loaded.builtin and not facts.is_solpi(loaded.path):
            yield _finding(facts, loaded, dead, raised)


def _finding(
    facts: InstallFacts, loaded: Loaded, dead: list[str], raised: tuple[str, ...]
) -> Finding:
    """A package that serves several hosts subscribes to each one's events, and loses nothing."""
    meant = {event: _meant(event, raised) for event in dead}
    unhandled = {event: now for event, now in meant.items() if now and now not in loaded.hooks}
    is_all = len(dead) == len(loaded.hooks) and not loaded.tools
    message = (
        f"{name_of(facts, loaded.path)} waits for {printable(', '.join(dead))}, which this Pi "
        "never raises, so that code never runs."
    )
    advice = "".join(
        f" If it is yours, listen for {now} in place of {printable(event)}."
        for event, now in unhandled.items()
    )
    return PI_API_MISSING.finding(
        loaded.path,
        message,
        Remedy(text=f"Use a version of it that was written for this Pi.{advice}"),
        severity="warning" if unhandled or is_all else "info",
        location=source_of(facts, loaded.path),
        culprits=[culprit_of(facts, loaded.path)],
        about="events",
    )


def _meant(event: str, raised: tuple[str, ...]) -> str | None:
    if event in LATER_EVENTS:
        return None
    alike = get_close_matches(event, raised, n=1, cutoff=0.88)
    return REPLACED_EVENTS.get(event) or next(iter(alike), None)
