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
from solpi_doctor.history.facts import UnknownCommand
from solpi_doctor.install.facts import InstallFacts


@check("history", needs=(HISTORY,))
def check_unknown_commands(facts: InstallFacts) -> Iterator[Finding]:
    claimed = {name for claimant in facts.claims.claimants or () for name in claimant.commands}
    for command in history_of(facts).unknown_commands:
        streak, owner = command.streak, command.owner
        is_there_now = command.name in claimed and not command.is_sent_by_owner
        if not is_there_now and not has_changed(facts, streak.as_of, "settings.json", owner):
            cause, fix = _cause_and_fix(facts, command)
            yield RESOURCE_NOT_LOADED.finding(
                f"/{command.name}",
                f"The command /{command.name} did not run: Pi sent it to the model as text "
                f"{span(streak.first, streak.last)}. {cause}",
                fix,
                basis="inferred" if owner else "observed",
                location=in_log(streak),
                culprits=blamed(facts, owner),
            )


def _cause_and_fix(facts: InstallFacts, command: UnknownCommand) -> tuple[str, str]:
    if command.owner is None:
        return (
            "No extension, prompt or skill had it.",
            "Type / in Pi to see what there is. If a package had it, look in its changelog for a "
            "new name, or install the release that had it.",
        )
    name = name_of(facts, command.owner)
    if command.is_sent_by_owner:
        return (
            f"{name} sends it with sendUserMessage, which runs no command by default.",
            "Type the command yourself, and update the extension. If it is yours, pass "
            "{ expandPromptTemplates: true } in that call.",
        )
    return f"{name} can register it, and had not.", "See that its own settings turn it on."
