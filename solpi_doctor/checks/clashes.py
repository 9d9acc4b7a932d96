"""Clashes between extensions, or with Pi."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.install import TOOL_CONFLICT
from solpi_doctor.checks.isolation import InstallCheck
from solpi_doctor.checks.remedies import culprit_of, give_up, name_of, source_of
from solpi_doctor.install.facts import InstallFacts


def check_fatal_clashes(facts: InstallFacts) -> Iterator[Finding]:
    tools: dict[tuple[str, str], list[str]] = {}
    for error in facts.probe.own_errors:
        if error.conflict_with and error.conflict_tool:
            tools.setdefault((error.conflict_with, error.handler.path), []).append(
                error.conflict_tool
            )
    for (first, second), names in tools.items():
        yield TOOL_CONFLICT.finding(
            ", ".join(names),
            f"{name_of(facts, first)} and {name_of(facts, second)} both claim "
            f"{', '.join(names)} while they load, so Pi refuses to start.",
            [
                *give_up(facts, first, names, f"To keep {name_of(facts, second)}"),
                *give_up(facts, second, names, f"To keep {name_of(facts, first)}"),
            ],
            location=source_of(facts, second),
            evidence=(first, second),
            culprits=[culprit_of(facts, first), culprit_of(facts, second)],
        )


CHECKS: tuple[InstallCheck, ...] = ()
