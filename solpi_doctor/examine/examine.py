"""From a setup to its facts: files first, then the staged Pi."""

from dataclasses import dataclass

from solpi_doctor.examine.paper import OnPaper, on_paper, with_suspicions
from solpi_doctor.examine.sources import read_sources
from solpi_doctor.examine.toolchain import reason_not_to_run
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import Setup


@dataclass(frozen=True)
class Depth:
    """How hard the mechanisms are tried. `Target.trials` says whether they are at all."""

    # Every trial, and a second run without a session.
    is_long: bool = False
    allow_foreign_tools: bool = False


def examine(setup: Setup, depth: Depth | None = None) -> InstallFacts:
    """Runs the user's extensions on a stage, unless the target is static."""
    return examine_paper(on_paper(setup), depth)


def examine_paper(paper: OnPaper, depth: Depth | None = None) -> InstallFacts:
    facts = paper.facts
    if paper.setup.target.static or reason_not_to_run(facts.toolchain):
        return with_suspicions(facts).but(sources=read_sources(facts))
    from solpi_doctor.examine.on_stage import on_stage

    return on_stage(paper, depth or Depth())
