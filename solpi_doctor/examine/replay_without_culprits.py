"""One crash must not hide the later scenes: its culprit is set aside, and the day played again."""

from collections.abc import Callable
from contextlib import suppress

from solpi_doctor.examine.experiments import with_trust_kept
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.setup import ChangeError, Setup, apply
from solpi_doctor.install.turning_off import turning_off
from solpi_doctor.pi.inventory import Extension

_MOST_SET_ASIDE = 3


def replay_without_culprits(
    setup: Setup, facts: InstallFacts, examine: Callable[[Setup], InstallFacts]
) -> InstallFacts:
    setup, latest = with_trust_kept(setup, facts), facts
    # Settings that cannot be edited have a finding of their own.
    with suppress(ChangeError):
        for _ in range(_MOST_SET_ASIDE):
            if not (culprit := _ender(latest)):
                break
            setup = apply(setup, [turning_off(culprit, latest.inventory, latest.locations)])
            latest = examine(setup)
            if latest.probe.outcome == "answered":
                facts = _with_later_scenes(facts, latest, culprit.path)
    return facts


def _ender(facts: InstallFacts) -> Extension | None:
    end = facts.probe.unfinished
    if not facts.probe.has_started or not end or end.how not in ("exited", "stalled"):
        return None
    return facts.inventory.find(end.handler.path) if end.handler else None


def _with_later_scenes(facts: InstallFacts, latest: InstallFacts, set_aside: str) -> InstallFacts:
    probe, later = facts.probe, latest.probe
    assert probe.day and later.day
    overwrites = (*(facts.losses.overwrites or ()), *(latest.losses.overwrites or ()))
    return facts.but(
        probe=probe.but(
            later_ends=(*probe.later_ends, *filter(None, [later.unfinished])),
            errors=tuple(dict.fromkeys((*probe.errors, *later.errors))),
            suspicions=tuple(dict.fromkeys((*probe.suspicions, *later.suspicions))),
            day=later.day.but(set_aside=(*probe.day.set_aside, set_aside)),
        ),
        requests=latest.requests if facts.requests.cache_breaks is None else facts.requests,
        losses=facts.losses.but(overwrites=tuple(dict.fromkeys(overwrites))),
    )
