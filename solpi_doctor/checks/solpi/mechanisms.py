"""The three answers for each mechanism: enabled, reachable and works. None is unknown."""

from solpi_doctor.checks.common.needs import solpi_failed_to_start, trials_passed
from solpi_doctor.checks.common.tool_surface import MECHANISM_TOOLS, surface_of
from solpi_doctor.checks.host.fidelity import is_verified
from solpi_doctor.checks.host.machine import stopped_mechanisms
from solpi_doctor.checks.solpi.context import is_reducer_hooked, lacks_storage, route_works
from solpi_doctor.checks.solpi.obstacles import obstacle_of
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.solpi.config.file import MECHANISMS, PACK, REDUCER


def mechanisms_of(facts: InstallFacts) -> dict[str, Mechanism]:
    is_reachable = reachable(facts)
    return {
        key: Mechanism(
            enabled=is_on, reachable=is_reachable[key], works=_works(facts, key, is_reachable[key])
        )
        for key, is_on in enabled(facts).items()
    }


def enabled(facts: InstallFacts) -> dict[str, bool | None]:
    file = facts.config_file
    is_unread = file is not None and any(problem.kind == "too_large" for problem in file.problems)
    return {key: None if is_unread else facts.is_on(key) for key in MECHANISMS}


def reachable(facts: InstallFacts) -> dict[str, bool | None]:
    if facts.probe.outcome == "handed-over":
        # It shows what stands in the way, but not that nothing does.
        return {
            key: False if is_on is not None and _is_reachable(facts, key) is False else None
            for key, is_on in enabled(facts).items()
        }
    is_known = is_verified(facts)
    return {
        key: _is_reachable(facts, key) if is_known and is_on is not None else None
        for key, is_on in enabled(facts).items()
    }


def _is_reachable(facts: InstallFacts, key: str) -> bool | None:
    if not facts.solpi or not facts.is_on(key) or solpi_failed_to_start(facts):
        return False
    if key in stopped_mechanisms(facts) or (key in (PACK, REDUCER) and lacks_storage(facts)):
        return False
    if key == REDUCER:
        return is_reducer_hooked(facts) and route_works(facts)
    surface = surface_of(facts)
    return not any(obstacle_of(facts, surface, name) for name in MECHANISM_TOOLS[key])


def _works(facts: InstallFacts, key: str, is_reachable: bool | None) -> bool | None:
    """A trial that passed counts only where the stage is known to be like the real thing."""
    passed = trials_passed(facts, key)
    if is_reachable is False or passed is False or key in stopped_mechanisms(facts):
        return False
    return passed if is_reachable else None
