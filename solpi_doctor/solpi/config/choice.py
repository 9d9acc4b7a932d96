"""The two places where sol-pi.json can be, and which of them a Pi reads."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import RunningPi, running_pis
from solpi_doctor.solpi.config.file import CONFIG_NAME, ConfigFile, read_config
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.files import is_same_place
from solpi_doctor.system.model import Frozen

ConfigScope = Literal["explicit", "project", "global", "default"]

_NEAR_NAMES = ("solpi.json", "sol_pi.json", "SoL-Pi.json", "sol-pi.jsonc", "sol-pi.json.txt")
# psutil can date a start this much too early, and Pi reads the file only once it is up.
_START_SLACK_SECONDS = 1.0


class Configs(Frozen):
    project: ConfigFile
    user: ConfigFile
    # Files that look meant for SoL-Pi, where it does not look; and its own paths as broken links.
    misplaced: tuple[str, ...] = ()
    dangling: tuple[str, ...] = ()

    def chosen(self, trusted: bool) -> tuple[ConfigScope, ConfigFile | None]:
        if trusted and self.project.exists:
            return "project", self.project
        return ("global", self.user) if self.user.exists else ("default", None)


def config_path(locations: Locations, scope: str) -> str:
    return os.path.join(locations.base(scope), CONFIG_NAME)


def read_configs(
    locations: Locations, schema: str | None = None, drafts: Drafts = AS_ON_DISK
) -> Configs:
    project, user = (
        read_config(config_path(locations, scope), schema, drafts) for scope in ("project", "user")
    )
    return Configs(
        project=project,
        user=user,
        misplaced=() if project.exists else tuple(_misplaced(locations, has_global=user.exists)),
        dangling=tuple(f.path for f in (project, user) if not f.exists and os.path.islink(f.path)),
    )


def _misplaced(locations: Locations, *, has_global: bool) -> Iterator[str]:
    above = (str(folder / locations.config_dir_name) for folder in Path(locations.project).parents)
    paths = [os.path.join(folder, CONFIG_NAME) for folder in (*above, locations.project)]
    paths += (os.path.join(locations.project_dir, name) for name in _NEAR_NAMES)
    if not has_global:
        paths.append(os.path.join(os.path.dirname(locations.agent_dir), CONFIG_NAME))
        paths += (os.path.join(locations.agent_dir, name) for name in _NEAR_NAMES)
    in_use = os.path.join(locations.agent_dir, CONFIG_NAME)
    found = filter(os.path.isfile, dict.fromkeys(paths))
    return (path for path in found if not is_same_place(path, in_use))


def started_before_change(
    locations: Locations, scope: ConfigScope, file: ConfigFile | None
) -> tuple[RunningPi, ...]:
    """The running Pis that would read `file`, and have been up since before it was last saved."""

    if file is None:
        return ()
    with suppress(OSError):
        cutoff = os.stat(file.path).st_mtime - _START_SLACK_SECONDS
        older = (pi for pi in running_pis() if pi.started < cutoff)
        return tuple(pi for pi in older if _reads_config(pi, locations, scope))
    return ()


def _reads_config(pi: RunningPi, locations: Locations, scope: ConfigScope) -> bool:
    is_in_project = is_same_place(pi.cwd, locations.project)
    if scope == "project":
        return is_in_project
    if scope != "global" or not is_same_place(pi.agent_dir, locations.agent_dir):
        return False
    has_own = os.path.exists(os.path.join(pi.cwd, locations.config_dir_name, CONFIG_NAME))
    return is_in_project or not has_own
