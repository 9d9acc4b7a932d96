"""Where a session was looked for, and what it showed if there was one."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime, timedelta

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.entry_fields import spelled
from solpi_doctor.pi.sessions.store import SessionFile, find_sessions
from solpi_doctor.pi.sessions.watch import state_of
from solpi_doctor.solpi.activity.event_list import whole_session
from solpi_doctor.solpi.activity.outcome import COMMAND_RAN, Outcome
from solpi_doctor.solpi.activity.summary import SessionActivity, read_activity, summarise
from solpi_doctor.solpi.activity.timeline import read_timeline
from solpi_doctor.solpi.savings.meter import Meter
from solpi_doctor.solpi.savings.reckoning import reckon
from solpi_doctor.solpi.savings.spending import Spending
from solpi_doctor.system.limits import MIB
from solpi_doctor.system.model import Frozen

# The losses that come from the install, each with the outcomes which show that its cause is gone.
CLEARED_BY = {
    Outcome.LOST: COMMAND_RAN,
    Outcome.FALSE_SUCCESS: (Outcome.FAILED,),
    Outcome.UNAVAILABLE: (Outcome.RECALLED,),
}

_RECENT = timedelta(days=7)
_MOST_EARLIER_SESSIONS = 20
_ENOUGH_EARLIER_BYTES = 32 * MIB


class SessionFacts(Frozen):
    """`earlier` has the recent sessions before an unnamed one, the latest first, as far back as
    the first with a loss. They keep only the tallies that CLEARED_BY speaks of."""

    locations: Locations
    asked_for: str | None = None
    all_projects: bool = False
    activity: SessionActivity | None = None
    spending: Spending | None = None
    earlier: tuple[SessionActivity, ...] = ()

    @property
    def shows_solpi(self) -> bool:
        return any(found.shows_solpi for found in (self.activity, *self.earlier) if found)


def gather_session(
    locations: Locations, session: str | None = None, all_projects: bool = False
) -> SessionFacts:
    found = find_sessions(locations, session, all_projects=all_projects)
    activity, spending = _read(found[0], locations.agent_dir) if found else (None, None)
    return SessionFacts(
        locations=locations,
        asked_for=session,
        all_projects=all_projects,
        activity=activity,
        spending=spending,
        earlier=_earlier(_recent(found), locations.agent_dir) if found else (),
    )


def _read(log: SessionFile, agent_dir: str) -> tuple[SessionActivity, Spending]:
    meter = Meter()
    timeline = read_timeline(log, agent_dir, whole_session, meter)
    return summarise(timeline), Spending.of([reckon(meter, timeline)], agent_dir)


def _recent(latest_first: Sequence[SessionFile]) -> list[SessionFile]:
    latest, *others = latest_first
    cutoff = ""
    with suppress(ValueError, OverflowError):
        cutoff = spelled(datetime.fromisoformat(latest.updated or "") - _RECENT)
    return [log for log in others[:_MOST_EARLIER_SESSIONS] if (log.updated or "") >= cutoff]


def _earlier(logs: Sequence[SessionFile], agent_dir: str) -> tuple[SessionActivity, ...]:
    telling = {*CLEARED_BY, *(sign for signs in CLEARED_BY.values() for sign in signs)}
    activities, bytes_read = [], 0
    for log in logs:
        activity = read_activity(log, agent_dir)
        tallies = tuple(tally for tally in activity.tallies if tally.outcome in telling)
        activities.append(activity.but(tallies=tallies))
        bytes_read += state.size if (state := state_of(log.path)) else 0
        if bytes_read >= _ENOUGH_EARLIER_BYTES:
            break
    while activities and not any(tally.outcome in CLEARED_BY for tally in activities[-1].tallies):
        activities.pop()
    return tuple(activities)
