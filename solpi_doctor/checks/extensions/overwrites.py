"""What one extension set, and another discarded."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Remedy
from solpi_doctor.catalogue.reasons.day import EXTENSION_OVERWRITTEN
from solpi_doctor.checks.common.naming import name_of, package_at, source_of
from solpi_doctor.checks.common.needs import WHOLE_RUN
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.common.remedies import at_once, turn_off
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.losses import Overwrite
from solpi_doctor.system.phrases import listed


@check("clashes", observes=(WHOLE_RUN,))
def check_overwrites(facts: InstallFacts) -> Iterator[Finding]:
    by_cause: dict[tuple[str, str], list[Overwrite]] = {}
    for overwrite in facts.losses.overwrites or ():
        package = package_at(facts, overwrite.loser)
        # Within one package, that is its author's design.
        if not package or package != package_at(facts, overwrite.winner.path):
            by_cause.setdefault((overwrite.what, overwrite.winner.path), []).append(overwrite)
    for (what, winner), overwrites in by_cause.items():
        first, losers = overwrites[0], list(dict.fromkeys(one.loser for one in overwrites))
        names = listed([name_of(facts, loser) for loser in losers])
        yield EXTENSION_OVERWRITTEN.finding(
            what,
            _what_happened(facts, first, names),
            [
                _remedy(facts, first, winner),
                at_once([_remedy(facts, first, path) for path in losers], f"To turn {names} off"),
            ],
            location=source_of(facts, winner),
            culprits=[culprit_of(facts, winner)],
            evidence=(winner, *losers),
            about=what,
        )


def _remedy(facts: InstallFacts, overwrite: Overwrite, path: str) -> Remedy:
    if overwrite.what == "system prompt" and path == overwrite.winner.path:
        mend = "add to event.systemPrompt, and return the whole"
    elif overwrite.what == "system prompt":
        mend = "send the addition as a message, which a later system prompt leaves in place"
    else:
        mend = f"let users choose whether it sets the {overwrite.what}, since Pi keeps only one"
    return turn_off(facts, path, f"To turn {name_of(facts, path)} off", mend=mend)


def _what_happened(facts: InstallFacts, overwrite: Overwrite, loser: str) -> str:
    winner = name_of(facts, overwrite.winner.path)
    handler = f"The {overwrite.winner.event} handler of {winner}"
    if overwrite.what == "summary":
        return f"{handler} returns a result of its own, so Pi discards the summary of {loser}."
    if overwrite.what == "system prompt":
        return f"{handler} returns a system prompt without what {loser} added to it."
    return f"{winner} sets the {overwrite.what} after {loser}, whose own is then gone."
