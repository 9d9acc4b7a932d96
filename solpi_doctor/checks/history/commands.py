"""Slash commands that went to the model as text."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.day import RESOURCE_NOT_LOADED
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.history.telling import (
    HISTORY,
    blamed,
    has_changed,
    history_of,
    in_log,
    span,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts


@check("history", needs=(HISTORY,))
def check_unknown_commands(facts: InstallFacts) -> Iterator[Finding]:
    claimed = {name for claimant in facts.claims.claimants or () for name in claimant.commands}
    for command in history_of(facts).unknown_commands:
        streak, owner = command.streak, command.owner
        if command.name in claimed or has_changed(facts, streak.as_of, "settings.json", owner):
            continue
        message = (
            f"No extension, prompt or skill had the command /{command.name}, so Pi sent it to "
            f"the model as text {span(streak.first, streak.last)}."
        )
        if owner:
            message += f" {name_of(facts, owner)} has that name in its source."
        yield RESOURCE_NOT_LOADED.finding(
            f"/{command.name}",
            message,
            "Type / in Pi to see what there is. If a package had it, look in its changelog for a "
            "new name, or install the release that had it.",
            location=in_log(streak),
            culprits=blamed(facts, owner),
        )
