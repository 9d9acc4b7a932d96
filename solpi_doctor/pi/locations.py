"""Where Pi keeps its files."""

import os

from solpi_doctor.pi.target import Target
from solpi_doctor.system.files import absolute
from solpi_doctor.system.model import Frozen


class Locations(Frozen):
    home: str
    project: str
    agent_dir: str
    # Set when a flag, a variable or a setting puts every project's sessions in one folder.
    session_dir_override: str | None = None


def locate(target: Target) -> Locations:
    project = os.path.realpath(absolute(target.project or "."))
    agent_dir = target.agent_dir or os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"
    sessions = target.session_dir or os.environ.get("PI_CODING_AGENT_SESSION_DIR")
    return Locations(
        home=absolute("~"),
        project=project,
        agent_dir=absolute(agent_dir),
        session_dir_override=absolute(sessions) if sessions else None,
    )
