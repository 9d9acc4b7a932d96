"""Pointing a bare `solpi-doctor` or `pi` command at the install that was diagnosed."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.pi.locations import Locations
from solpi_doctor.system.pasting import shell_of

# The commands that take --pi and Pi's flags, and those that take --session-dir.
_ABOUT_PI = ("doctor", "graph", "fix-plan", "profile", "status")
_ABOUT_SESSIONS = ("status", "sessions", "trace", "evidence", "recall-verify")


@dataclass(frozen=True)
class Aim:
    """What the user named. A command that only reads sessions has just the folders."""

    locations: Locations
    platform: str = sys.platform
    pi: str | None = None
    pi_flags: tuple[str, ...] = ()
    with_solpi: bool | None = None

    def command(self, bare: str) -> str:
        """That of another program is left as it is."""
        program, _, arguments = bare.partition(" ")
        if program == "pi":
            return self._of_pi(arguments)
        if program == "solpi-doctor":
            return self._of_doctor(arguments)
        return bare

    def findings(self, findings: Iterable[Finding]) -> list[Finding]:
        """For checks of logs and archives: they know no install, so their commands are bare."""
        aimed = []
        for finding in findings:
            remedies = tuple(
                remedy.but(commands=tuple(map(self.command, remedy.commands)))
                for remedy in finding.remedies
            )
            aimed.append(finding.but(remedies=remedies))
        return aimed

    def _of_pi(self, arguments: str) -> str:
        shell, locations = shell_of(self.platform), self.locations
        command = _joined(shell.run(self.pi or "pi"), arguments)
        if self._has_own_profile():
            return shell.with_variable(locations.agent_dir_variable, locations.agent_dir, command)
        return command

    def _of_doctor(self, arguments: str) -> str:
        """The options go first, since the command's own arguments may hold a `--`."""
        shell, locations = shell_of(self.platform), self.locations
        name, _, own = arguments.partition(" ")
        options = ["--project", locations.project] if locations.project_named else []
        if self._has_own_profile():
            options += ["--agent-dir", locations.agent_dir]
        if name in _ABOUT_SESSIONS and locations.session_dir_override:
            options += ["--session-dir", locations.session_dir_override]
        if name in _ABOUT_PI and self.pi:
            options += ["--pi", self.pi]
        if name in _ABOUT_PI and self.with_solpi is not None:
            options.append("--with-solpi" if self.with_solpi else "--without-solpi")
        flags = ["--", *self.pi_flags] if name in _ABOUT_PI and self.pi_flags else []
        return _joined(shell.run("solpi-doctor", name, *options), own, *map(shell.word, flags))

    def _has_own_profile(self) -> bool:
        locations = self.locations
        default = PurePath(locations.home, locations.config_dir_name, "agent")
        return locations.agent_dir_named or PurePath(locations.agent_dir) != default


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))
