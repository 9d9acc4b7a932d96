"""Where a session was looked for, and what it showed if there was one."""

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.store import find_sessions
from solpi_doctor.solpi.activity.summary import SessionActivity, read_activity
from solpi_doctor.system.model import Frozen


class SessionFacts(Frozen):
    locations: Locations
    asked_for: str | None = None
    all_projects: bool = False
    activity: SessionActivity | None = None


def gather_session(
    locations: Locations, session: str | None = None, all_projects: bool = False
) -> SessionFacts:
    found = find_sessions(locations, session, all_projects=all_projects)
    activity = read_activity(found[0], locations.agent_dir) if found else None
    return SessionFacts(
        locations=locations, asked_for=session, all_projects=all_projects, activity=activity
    )
