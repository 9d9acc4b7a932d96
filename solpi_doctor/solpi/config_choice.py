"""The two places where sol-pi.json can be, and which of them a Pi reads."""

import os
from contextlib import suppress
from typing import Literal

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import RunningPi, running_pis
from solpi_doctor.solpi.config import ConfigFile, read_config
from solpi_doctor.system.model import Frozen

CONFIG_NAME = "sol-pi.json"

ConfigScope = Literal["explicit", "project", "global", "default"]

# psutil can date a start this much too early, and Pi reads the file only once it is up.
_START_SLACK_SECONDS = 1.0


class Configs(Frozen):
    project: ConfigFile
    user: ConfigFile
    explicit: ConfigFile | None = None

    def chosen(self, trusted: bool) -> tuple[ConfigScope, ConfigFile | None]:
        if self.explicit:
            return "explicit", self.explicit
        if trusted and self.project.exists:
            return "project", self.project
        return ("global", self.user) if self.user.exists else ("default", None)


def read_configs(locations: Locations, schema: str | None = None) -> Configs:
    return Configs(
        project=read_config(os.path.join(locations.project_dir, CONFIG_NAME), schema),
        user=read_config(os.path.join(locations.agent_dir, CONFIG_NAME), schema),
    )


def started_before_change(
    locations: Locations, scope: ConfigScope, file: ConfigFile | None
) -> tuple[RunningPi, ...]:
    """The running Pis that would read `file`, and have been up since before it was last saved."""

    def reads_it(pi: RunningPi) -> bool:
        if pi.cwd == locations.project and scope == "project":
            return True
        has_own = os.path.exists(os.path.join(pi.cwd, locations.config_dir_name, CONFIG_NAME))
        is_ours = os.path.realpath(pi.agent_dir) == os.path.realpath(locations.agent_dir)
        return scope == "global" and is_ours and (pi.cwd == locations.project or not has_own)

    with suppress(OSError):
        if file:
            cutoff = os.stat(file.path).st_mtime - _START_SLACK_SECONDS
            return tuple(pi for pi in running_pis() if pi.started < cutoff and reads_it(pi))
    return ()
