"""What a remedy asks the user to run. It becomes a line to paste only for a given install."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from solpi_doctor.pi.locations import Locations
from solpi_doctor.system.pasting import PosixShell, PowerShell, shell_of

# The doctor's commands that take --pi and Pi's flags, and those that take --session-dir.
_ABOUT_PI = ("doctor", "graph", "fix-plan", "profile", "selftest", "status")
_ABOUT_SESSIONS = ("status", "sessions", "trace", "evidence", "recall-verify")


@dataclass(frozen=True)
class CommandTarget:
    """The install that a pasted command must act on. Of logs alone, only the folders are known."""

    locations: Locations | None = None
    platform: str = sys.platform
    pi: str | None = None
    pi_flags: tuple[str, ...] = ()
    with_solpi: bool | None = None

    @property
    def shell(self) -> PosixShell | PowerShell:
        return shell_of(self.platform)


class Action(ABC):
    @abstractmethod
    def line(self, target: CommandTarget) -> str: ...


@dataclass(frozen=True)
class Run(Action):
    """Another program, such as npm or git."""

    words: tuple[str, ...]
    first_on_path: str | None = None

    def line(self, target: CommandTarget) -> str:
        line, folder = target.shell.run(*self.words), self.first_on_path
        return target.shell.with_first_on_path(folder, line) if folder else line


@dataclass(frozen=True)
class InShell(Action):
    """A step that each shell spells in its own way. `step` is a method in `system/pasting.py`."""

    step: Literal[
        "copy_to_new",
        "create_file",
        "describe",
        "explain_end",
        "make_folder",
        "make_readable",
        "move_to_new",
        "run_installer",
        "show_room",
        "unset",
    ]
    arguments: tuple[str, ...]

    def line(self, target: CommandTarget) -> str:
        return str(getattr(target.shell, self.step)(*self.arguments))


@dataclass(frozen=True)
class RunPi(Action):
    arguments: tuple[str, ...]
    in_project: bool = False

    def line(self, target: CommandTarget) -> str:
        shell, locations = target.shell, target.locations
        line = shell.run(target.pi or "pi", *self.arguments)
        if locations and _has_own_profile(locations):
            line = shell.with_variable(locations.agent_dir_variable, locations.agent_dir, line)
        return shell.in_folder(locations.project, line) if locations and self.in_project else line


@dataclass(frozen=True)
class RunDoctor(Action):
    command: str
    arguments: tuple[str, ...] = ()
    # Besides those that Pi was diagnosed with.
    pi_flags: tuple[str, ...] = ()
    without_solpi: bool = False

    def line(self, target: CommandTarget) -> str:
        """The options go first, since the command's own arguments may hold a `--`."""
        words = [*self._options(target), *self.arguments]
        if self.command in _ABOUT_PI and (flags := (*target.pi_flags, *self.pi_flags)):
            words += ["--", *flags]
        return target.shell.run("solpi-doctor", self.command, *words)

    def _options(self, target: CommandTarget) -> list[str]:
        options = []
        if locations := target.locations:
            if locations.project_named:
                options += ["--project", locations.project]
            if _has_own_profile(locations):
                options += ["--agent-dir", locations.agent_dir]
            if self.command in _ABOUT_SESSIONS and locations.session_dir_override:
                options += ["--session-dir", locations.session_dir_override]
        if self.command in _ABOUT_PI:
            with_solpi = False if self.without_solpi else target.with_solpi
            if target.pi:
                options += ["--pi", target.pi]
            if with_solpi is not None:
                options.append("--with-solpi" if with_solpi else "--without-solpi")
        return options


@dataclass(frozen=True)
class FindCulprit(RunDoctor):
    """For a check that cannot name the cause. The search for a culprit takes up its findings."""

    command: str = "fix-plan"


def from_template(template: str, **values: str) -> Run:
    """A value stays within its word, whatever it holds."""
    return Run(tuple(word.format(**values) for word in template.split()))


def _has_own_profile(locations: Locations) -> bool:
    default = PurePath(locations.home, locations.config_dir_name, "agent")
    return locations.agent_dir_named or PurePath(locations.agent_dir) != default
