"""Why an extension does not load."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.install import EXTENSION_LOAD_FAILED
from solpi_doctor.checks.remedies import culprit_of, located, name_of, source_of, turn_off
from solpi_doctor.install.facts import InstallFacts


def check_load_failures(facts: InstallFacts) -> Iterator[Finding]:
    for error in facts.probe.own_errors:
        path = error.handler.path
        if error.handler.event is None and not error.conflict_with:
            yield EXTENSION_LOAD_FAILED.finding(
                path,
                f"Pi refuses to start, because {name_of(facts, path)} fails: {error.message}",
                turn_off(facts, path, "Repair or update it. To turn it off"),
                location=located(error.place) or source_of(facts, path),
                culprits=[culprit_of(facts, path)],
            )
