"""From a setup to its facts: files first, then the staged Pi."""

from collections.abc import Callable
from dataclasses import dataclass

from solpi_doctor.examine.machine import read_misfits
from solpi_doctor.examine.paper import OnPaper, on_paper, with_suspicions
from solpi_doctor.examine.sources import read_sources
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup


@dataclass(frozen=True)
class Depth:
    """How hard the mechanisms are tried. `Target.trials` says whether they are at all."""

    # Also a timeout, and the stored object.
    is_long: bool = False
    also_without_session: bool = False
    allow_foreign_tools: bool = False


def examine(setup: Setup) -> InstallFacts:
    """Runs the user's extensions on a stage, unless the target is static."""
    return examine_paper(on_paper(setup))


def examine_paper(paper: OnPaper, depth: Depth | None = None) -> InstallFacts:
    facts = paper.facts
    if hand_over := paper.setup.target.hand_over:
        from solpi_doctor.examine.handover import as_handed_over

        return read_more_files(paper)(as_handed_over(paper, hand_over))
    if paper.setup.target.static or facts.toolchain.reason_not_to_run:
        return read_more_files(paper)(with_suspicions(facts))
    from solpi_doctor.examine.on_stage import on_stage

    return on_stage(paper, depth or Depth())


def read_more_files(paper: OnPaper) -> Callable[[InstallFacts], InstallFacts]:
    """The slow reading, which can run while Pi starts. The result adds it to facts."""
    sources = read_sources(paper.facts)
    misfits = read_misfits(paper.host, with_models=paper.setup.target.static)
    return lambda facts: facts.but(sources=sources, machine=facts.machine.but(misfits=misfits))
