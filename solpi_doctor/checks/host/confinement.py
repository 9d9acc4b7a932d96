"""What the stage kept from an extension. It is said, and never held against it."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.stage import EXTENSION_CONFINED, STAGE_WITHHELD_FILE
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Denial

_MOST_NAMED = 2
_VERBS = {"write": "write", "connection": "connect to", "program": "run", "signal": "signal"}


@check("confinement", observes=(START,))
def check_confinement(facts: InstallFacts) -> Iterator[Finding]:
    for path, stopped in _by_extension(facts, *_VERBS).items():
        acts = [f"{_VERBS[act.kind]} {act.what}" for act in stopped]
        yield EXTENSION_CONFINED.finding(
            _name(facts, path),
            f"The sandbox did not let {_name(facts, path)} {_some(acts)}, so what followed is "
            "unverified.",
            culprits=[culprit_of(facts, path)] if path else [],
        )
    confinement = facts.probe.confinement
    if (
        facts.settings.shell_prefix
        and facts.trials
        and confinement
        and confinement.refuses_programs
    ):
        yield EXTENSION_CONFINED.finding(
            "shellCommandPrefix",
            "The trials ran without your shellCommandPrefix, since this system has no sandbox to "
            "run it in. What it does to a command is unverified.",
        )
    for path, files in _by_extension(facts, "file").items():
        wanted = _some([f"{file.what} ({file.why})" for file in files])
        yield STAGE_WITHHELD_FILE.finding(
            _name(facts, path),
            f"{_name(facts, path)} got no copy of {wanted}, so what it does with "
            "that is unverified.",
            culprits=[culprit_of(facts, path)] if path else [],
        )


def _by_extension(facts: InstallFacts, *kinds: str) -> dict[str, list[Denial]]:
    grouped: dict[str, list[Denial]] = {}
    for denial in facts.probe.shortfalls:
        if denial.kind in kinds:
            grouped.setdefault(denial.handler.path, []).append(denial)
    return grouped


def _name(facts: InstallFacts, path: str) -> str:
    return name_of(facts, path) if path else "an extension"


def _some(items: list[str]) -> str:
    distinct = list(dict.fromkeys(items))
    more = len(distinct) - _MOST_NAMED
    return " or ".join(distinct[:_MOST_NAMED]) + (f" (and {more} more)" if more > 0 else "")
