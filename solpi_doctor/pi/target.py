"""Which Pi, project and folders the caller asks about."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from solpi_doctor.system.limits import PROBE_SECONDS

if TYPE_CHECKING:
    from solpi_doctor.pi.handover import HandOver


@dataclass(frozen=True)
class HistoryScope:
    """The last seven days of the project, or else the one session that is named."""

    session: str | None = None
    all_projects: bool = False
    # With no session in those days, the latest one.
    of_any_age: bool = False
    # In place of the seven days.
    since: str | None = None


@dataclass(frozen=True, kw_only=True)
class Target:
    """Whatever is None is found as Pi would find it, from the current folder and environment."""

    project: str | None = None
    agent_dir: str | None = None
    session_dir: str | None = None
    pi: str | None = None
    pi_flags: tuple[str, ...] = ()
    static: bool = False
    # The most that one start of Pi may take. None waits for as long as Pi makes progress.
    timeout: float | None = None
    trials: bool = True
    sandbox: bool = True
    # Whether SoL-Pi is expected. By default it is where there is a sign of it.
    with_solpi: bool | None = None
    # None for a command that judges the install alone.
    history: HistoryScope | None = None
    # Answers of Pi's: the flags that it exits on, and the packages that `npmCommand` holds.
    refused_flags: tuple[str, ...] = ()
    global_packages: tuple[tuple[str, str], ...] | None = None
    # A running Pi's own account, which takes the place of the stage.
    hand_over: "HandOver | None" = None

    @property
    def time_limit(self) -> float:
        """How long a program may stay silent."""
        return self.timeout or PROBE_SECONDS
