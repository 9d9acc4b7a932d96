"""What the real things that the stage replaces mean for the mechanisms."""

from solpi_doctor.checks.host.model import stops_every_prompt
from solpi_doctor.checks.host.pi_settings import (
    reducer_is_bypassed,
)
from solpi_doctor.checks.host.session_folder import STORING_MECHANISMS
from solpi_doctor.checks.host.shell import then_run_lacks_shell
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.solpi.config.file import FUSION, MECHANISMS, REDUCER


def stopped_mechanisms(facts: InstallFacts) -> set[str]:
    """The config keys of those that cannot work on this machine, whatever the stage showed."""
    machine = facts.machine
    harms = {shape.harm for file in facts.settings.broken for shape in file.shapes}
    stops_pi = machine.blocked_sessions or machine.untrusted_crash or "no-prompts" in harms
    if stops_pi or stops_every_prompt(facts):
        return set(MECHANISMS)
    stopped = set(STORING_MECHANISMS) if machine.blocked_store else set()
    if "no-tools" in harms or then_run_lacks_shell(facts):
        stopped.add(FUSION)
    if reducer_is_bypassed(facts):
        stopped.add(REDUCER)
    return stopped
