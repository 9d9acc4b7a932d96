"""Guessing which session a running Pi is in. Pi keeps no file open, so times are all there is."""

from collections.abc import Iterable
from datetime import UTC, datetime

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import RunningPi
from solpi_doctor.pi.sessions.store import SessionFile, find_sessions
from solpi_doctor.system.files import is_same_place


def likely_sessions(
    processes: Iterable[RunningPi], locations: Locations
) -> dict[int, SessionFile | None]:
    """By pid. A Pi that has not been prompted yet has no log."""
    likely: dict[int, SessionFile | None] = {}
    youngest_first = sorted(processes, key=lambda process: process.started, reverse=True)
    for process in youngest_first:
        own = locations.but(project=process.cwd, agent_dir=process.agent_dir)
        start = f"{datetime.fromtimestamp(process.started, UTC):%Y-%m-%dT%H:%M:%S}"
        candidates = [
            log
            for log in find_sessions(own)
            if (log.updated or "") >= start and log not in likely.values()
        ]
        # An older Pi in the same folder accounts for the sessions that began before this one.
        shares_folder = sum(is_same_place(other.cwd, process.cwd) for other in youngest_first) > 1
        begun_since = [log for log in candidates if shares_folder and (log.started or "") >= start]
        likely[process.pid] = next(iter(begun_since or candidates), None)
    return likely
