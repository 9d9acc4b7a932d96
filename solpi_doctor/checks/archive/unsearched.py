"""Findings about parts of the archive that a search could not read."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, Location, run_this
from solpi_doctor.catalogue.reasons.archive import RECALL_UNAVAILABLE, SYMLINK_NOT_ALLOWED
from solpi_doctor.catalogue.reasons.inputs import INPUT_TOO_LARGE
from solpi_doctor.checks.registry import check
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.solpi.archive.facts import Problem
from solpi_doctor.system.text import counted

_REASONS = {"link": SYMLINK_NOT_ALLOWED, "too_large": INPUT_TOO_LARGE}


class Unsearched(NamedTuple):
    problems: Sequence[Problem]


@check("archive")
def check_unsearched(unsearched: Unsearched) -> Iterator[Finding]:
    problems = unsearched.problems
    for cause in dict.fromkeys(problem.cause for problem in problems):
        first, *others = (problem for problem in problems if problem.cause == cause)
        why = first.detail or ("a symbolic link" if cause == "link" else cause)
        yield _REASONS.get(cause, RECALL_UNAVAILABLE).finding(
            "archive",
            f"{counted(len(others) + 1, 'file or folder', 'files or folders')} of the archive "
            f"could not be searched: {why}.",
            run_this("See what is wrong with the archive:", RunDoctor("recall-verify", ("--all",))),
            location=Location(path=first.path),
            about=f"unsearched, {cause}",
        )
