"""What the facts of an install may lack."""

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.checks.common.portable_names import owner_name
from solpi_doctor.checks.registry import Need
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.scenes import SceneName
from solpi_doctor.system.phrases import listed

_OF_ANY_RUN: tuple[SceneName, ...] = ("start", "first-prompt", "exit")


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


def untried_mechanisms(facts: InstallFacts) -> tuple[str, ...]:
    on = facts.mechanisms_on if facts.solpi else ()
    return tuple(key for key in on if trials_passed(facts, key) is None)


def _has_trials_of(facts: InstallFacts, _: InstallFacts, finding: Finding) -> bool:
    """A finding of the trials has its mechanisms as its subject. One that is off needs none."""
    keys = filter(facts.is_on, finding.subject.split(", "))
    return all(trials_passed(facts, key) is not None for key in keys)


def _unplayed(facts: InstallFacts) -> str:
    """A bundle from before there were scenes tells only whether its one prompt came to an end."""
    day = facts.probe.day
    if day and day.is_a_glance:
        return "the scenes after the first prompt"
    if day and day.missed:
        return f"the scene{'s' * (len(day.missed) > 1)} {listed(day.missed)}"
    return "the rest of the run" if facts.probe.unfinished else ""


def _has_replayed(now: InstallFacts, then: InstallFacts, finding: Finding) -> bool:
    """Whether all that led up to a throw, a crash or a hang happened again."""
    if not now.probe.has_started:
        return False
    loading = {owner_name(now, extension.path) for extension in now.inventory.loading}
    blamed = {owner_name(then, culprit.path) for culprit in finding.culprits}
    if blamed and blamed.isdisjoint(loading):
        return True
    scenes = _scenes_up_to(then, finding)
    if scenes == ["start"]:
        return True
    set_aside = now.probe.day.set_aside if now.probe.day else ()
    if not blamed.isdisjoint(owner_name(now, path) for path in set_aside):
        return False
    tried = {trial.mechanism for trial in then.trials if trial.result != "not-run"}
    had_trials = tried.isdisjoint(untried_mechanisms(now)) and now.probe.outcome == "answered"
    if not (now.probe.day and scenes):
        return had_trials and not now.probe.unfinished and set(scenes) <= set(_OF_ANY_RUN)
    return had_trials and set(scenes) <= set(now.probe.day.played)


def _scenes_up_to(facts: InstallFacts, finding: Finding) -> list[SceneName]:
    """Those that were begun, up to the last in which the finding's subject failed."""
    probe = facts.probe
    if not probe.has_started:
        return ["start"]
    scenes = probe.day.scenes if probe.day else ()
    begun = [scene.name for scene in scenes if scene.result in ("played", "cut-short")]
    failed = {error.scene for error in probe.errors if error.handler.path == finding.subject}
    failed |= {end.scene for end in (probe.unfinished, *probe.later_ends) if end}
    ends = (number for number, name in enumerate(begun, 1) if name in failed)
    return begun[: max(ends, default=len(begun))]


def _has_seen_bash(facts: InstallFacts) -> bool:
    bash = facts.probe.tool("bash")
    could_be_dropped = facts.settings.shell_path or facts.settings.shell_prefix
    return not (bash and bash.owner and could_be_dropped) or "bash" in facts.probe.shells


def _has_loaded(facts: InstallFacts) -> bool:
    """Pi tries every extension before it gives up on one."""
    probe = facts.probe
    at_load = [error for error in probe.errors if error.handler.event is None]
    return not any(error.stage_lacks for error in at_load) and (probe.has_started or bool(at_load))


START = Need("a start of Pi", lambda facts: facts.probe.has_started)
LOADING = Need("the loading of every extension", _has_loaded, rests_on=START)
REQUEST = Need("a request to the model", lambda f: f.probe.outcome == "answered", rests_on=START)
BASH_CALL = Need("another extension's bash", _has_seen_bash, rests_on=REQUEST)
COSTS = Need("the extensions' times", lambda facts: facts.costs.extensions is not None)
WHOLE_RUN = Need(_unplayed, lambda facts: not _unplayed(facts), _has_replayed, rests_on=REQUEST)
TRIALS = Need(
    lambda facts: f"the trials of {listed(untried_mechanisms(facts))}",
    lambda facts: not untried_mechanisms(facts),
    _has_trials_of,
    rests_on=REQUEST,
)
SOLPI_START = Need("a SoL-Pi that did not throw at start", lambda f: not solpi_failed_to_start(f))
# Guesses about tools are noise beside the error that kept Pi from starting.
NO_FAILED_START = Need(
    "a Pi that did not fail to start",
    lambda facts: facts.probe.has_started or not facts.probe.failed_to_start,
)
