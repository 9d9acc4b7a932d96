"""What the facts of an install may lack."""

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.registry import Need
from solpi_doctor.install.facts import InstallFacts


def solpi_failed_to_start(facts: InstallFacts) -> bool:
    return any(
        error.handler.event == "session_start" and facts.is_solpi(error.handler.path)
        for error in facts.probe.errors
    )


def trials_passed(facts: InstallFacts, mechanism: str) -> bool | None:
    results = {trial.result for trial in facts.trials if trial.mechanism == mechanism}
    if "failed" in results:
        return False
    return True if results == {"passed"} else None


def _has_trials_of(facts: InstallFacts, finding: Finding) -> bool:
    """A finding of the trials has its mechanisms as its subject. One that is off needs none."""
    keys = filter(facts.is_on, finding.subject.split(", "))
    return all(trials_passed(facts, key) is not None for key in keys)


def _has_seen_bash(facts: InstallFacts) -> bool:
    bash = facts.probe.tool("bash")
    return facts.probe.has_started and (not (bash and bash.owner) or "bash" in facts.probe.shells)


def _has_loaded(facts: InstallFacts) -> bool:
    """Pi tries every extension before it gives up on one."""
    probe = facts.probe
    return probe.has_started or any(error.handler.event is None for error in probe.errors)


BASH_CALL = Need("a call of another extension's bash", _has_seen_bash)
LOADING = Need("Pi's loading of the extensions", _has_loaded)
START = Need("a Pi that started", lambda facts: facts.probe.has_started)
REQUEST = Need("a request to the model", lambda facts: facts.probe.outcome == "answered")
COSTS = Need("the extensions' times", lambda facts: facts.costs.extensions is not None)
TRIALS = Need("the trials", lambda facts: bool(facts.trials), _has_trials_of)
SOLPI_START = Need("a SoL-Pi that did not throw at start", lambda f: not solpi_failed_to_start(f))
# Guesses about tools are noise beside the error that kept Pi from starting.
NO_FAILED_START = Need(
    "a Pi that did not fail to start",
    lambda facts: facts.probe.has_started or not facts.probe.failed_to_start,
)
