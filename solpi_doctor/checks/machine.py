"""Checks of the real things that the stage replaces."""

from solpi_doctor.checks.isolation import InstallCheck
from solpi_doctor.install.facts import InstallFacts

CHECKS: tuple[InstallCheck, ...] = ()


def stopped_mechanisms(facts: InstallFacts) -> set[str]:
    """The config keys of those that cannot work on this machine, whatever the stage showed."""
    return set()


def reasons_for_doubt(facts: InstallFacts) -> list[tuple[str, str]]:
    """Why the stage's tools may not be a real start's: a clause, and what to do about it."""
    return []
