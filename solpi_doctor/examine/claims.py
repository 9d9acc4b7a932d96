"""From the record of a run to the claims of its extensions."""

from solpi_doctor.install.claims import Claims
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.stage.live import Run


def claims_seen(facts: InstallFacts, run: Run) -> Claims:
    return Claims()
