"""Where Pi keeps its files."""

import os
import re
import sys

from solpi_doctor.pi.executables import PiExecutable, chosen_pi
from solpi_doctor.pi.flags import parse_flags
from solpi_doctor.pi.manifest import text_at
from solpi_doctor.pi.settings import read_settings
from solpi_doctor.pi.target import Target
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.files import absolute, path_of_url, real_path
from solpi_doctor.system.model import Frozen

# How Git Bash, Cygwin and WSL spell a path on a drive.
_SHELLS_DRIVE = re.compile(r"(?i)/(?:mnt/|cygdrive/)?([a-z])(/[^\\]*)?")


class Locations(Frozen):
    home: str
    project: str
    agent_dir: str
    # Set when a flag, a variable or a setting puts every project's sessions in one folder.
    session_dir_override: str | None = None
    config_dir_name: str = ".pi"
    variable_prefix: str = "PI"
    # Whether an option chose the folder, so that a pasted command has to choose it too.
    agent_dir_named: bool = False
    project_named: bool = False

    @property
    def project_dir(self) -> str:
        return os.path.join(self.project, self.config_dir_name)

    @property
    def usual_agent_dir(self) -> str:
        return os.path.join(self.home, ".pi", "agent")

    @property
    def agent_dir_variable(self) -> str:
        return f"{self.variable_prefix}_CODING_AGENT_DIR"

    def base(self, scope: str) -> str:
        return self.project_dir if scope == "project" else self.agent_dir

    def settings_path(self, scope: str) -> str:
        return os.path.join(self.base(scope), "settings.json")


def pi_path(spelled: str, base: str) -> str:
    """A path as Pi reads it in a setting or a variable."""
    spelled = spelled.strip()
    if sys.platform == "win32" and (drive := _SHELLS_DRIVE.fullmatch(spelled)):
        spelled = f"{drive[1].upper()}:{drive[2] or '/'}"
    if spelled.startswith("file:///"):
        spelled = path_of_url(spelled)
    return absolute(spelled, base)


def require_project(locations: Locations) -> None:
    """Sessions outlive their project, so only commands about the install ask for it."""
    if not os.path.isdir(locations.project):
        raise UsageError(f"The project {locations.project} is not a folder.")


def locate(target: Target) -> Locations:
    return locate_for(target, chosen_pi(target.pi))


def locate_for(target: Target, pi: PiExecutable | None, drafts: Drafts = AS_ON_DISK) -> Locations:
    try:
        project = real_path(absolute(target.project or "."))
    except FileNotFoundError:
        raise UsageError("The current folder no longer exists. Pass --project DIR.") from None
    flags, _ = parse_flags(target.pi_flags)
    prefix = pi.brand.upper() if pi else "PI"
    config_dir_name = pi.config_dir_name if pi else ".pi"

    def chosen(option: str | None, flag: str | None, variable: str) -> str | None:
        if option:
            return absolute(option)
        spelled = flag or os.environ.get(f"{prefix}_CODING_AGENT_{variable}")
        return pi_path(spelled, project) if spelled else None

    locations = Locations(
        home=absolute("~"),
        project=project,
        agent_dir=chosen(target.agent_dir, flags.agent_dir, "DIR")
        or absolute(f"~/{config_dir_name}/agent"),
        config_dir_name=config_dir_name,
        variable_prefix=prefix,
        agent_dir_named=bool(target.agent_dir or flags.agent_dir),
        project_named=bool(target.project),
    )
    sessions = chosen(target.session_dir, flags.session_dir, "SESSION_DIR")
    sessions = sessions or _session_dir_setting(locations, pi.version if pi else None, drafts)
    return locations.but(session_dir_override=sessions)


def _session_dir_setting(
    locations: Locations, pi_version: str | None, drafts: Drafts
) -> str | None:
    # Pi applies a project's sessionDir even when it does not trust the project.
    for scope in ("project", "user"):
        settings = read_settings(locations.settings_path(scope), pi_version, drafts)
        if folder := text_at(settings.source.value, "sessionDir"):
            return pi_path(folder, locations.project)
    return None
