"""From the record of a run to the costs of its extensions."""

from solpi_doctor.install.costs import Costs
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.stage.live import Run


def costs_seen(facts: InstallFacts, run: Run) -> Costs:
    return Costs()
