"""An extension that may stop Pi on the stage alone would hide every other fault, so it sits out."""

from collections.abc import Callable, Sequence

from solpi_doctor.examine.experiments import with_trust_kept
from solpi_doctor.examine.install_files import InstallFiles
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Probe
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.turning_off import turning_off
from solpi_doctor.pi.inventory import Extension, Inventory

# Pi names every extension that throws at once, but only the first that exits or hangs.
_MOST_RESTARTS = 3


def start_without_suspects(
    files: InstallFiles, setup: Setup, start: Callable[[Setup], InstallFacts]
) -> InstallFacts:
    """`start` examines a setup on the stage. The facts are of `files`, with nothing turned off."""
    inventory, locations = files.facts.inventory, files.facts.locations
    facts = start(setup)
    for _ in range(_MOST_RESTARTS):
        if not (stoppers := _stoppers(facts)):
            break
        try:
            changes = (turning_off(extension, inventory, locations) for extension in stoppers)
            setup = apply(with_trust_kept(setup, facts), dict.fromkeys(changes))
        except ChangeError:
            break
        rest = start(setup)
        # The flag may be one that a suspect would have registered.
        if rest.probe.refused_flags:
            break
        facts = rest.but(probe=_joined(facts.probe, rest.probe, stoppers))
    return facts.but(inventory=_with_suspects(facts, inventory))


def _stoppers(facts: InstallFacts) -> list[Extension]:
    suspicions = facts.probe.suspicions if facts.probe.outcome == "stage" else ()
    handlers = (one.handler for one in suspicions if one.stops_pi and not one.is_set_aside)
    found = (handler and facts.inventory.find(handler.path) for handler in handlers)
    return [extension for extension in found if extension and not facts.is_solpi(extension.path)]


def _joined(stopped: Probe, rest: Probe, stoppers: Sequence[Extension]) -> Probe:
    paths = {path for extension in stoppers for path in (extension.path, extension.real_path)}
    set_aside = (
        suspicion.but(is_set_aside=True)
        for suspicion in stopped.suspicions
        if suspicion.is_set_aside or (suspicion.handler and suspicion.handler.path in paths)
    )
    return rest.but(
        suspicions=(*set_aside, *rest.suspicions),
        shortfalls=tuple(dict.fromkeys((*stopped.shortfalls, *rest.shortfalls))),
    )


def _with_suspects(facts: InstallFacts, foreseen: Inventory) -> Inventory:
    """They are on for real, in the places that the files give them."""
    extensions, suspects = list(facts.inventory.extensions), facts.probe.suspects
    for place, extension in enumerate(foreseen.loading):
        off = extension.but(enabled=False)
        if suspects & {extension.path, extension.real_path} and off in extensions:
            extensions.remove(off)
            extensions.insert(place, extension)
    return facts.inventory.but(extensions=tuple(extensions))
