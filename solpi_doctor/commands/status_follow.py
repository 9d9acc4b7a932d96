"""`status --follow`: the report again whenever it changes, with what is new in it."""

import os
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import SESSION
from solpi_doctor.checks.sessions.activity import Enabled
from solpi_doctor.checks.sessions.news import news_in
from solpi_doctor.checks.sessions.session_files import no_session_yet
from solpi_doctor.commands.status import InstallGlance, glance_at_install, report_of
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.entry_fields import spelled
from solpi_doctor.pi.sessions.store import find_sessions, is_in_scope
from solpi_doctor.pi.sessions.watch import FolderWatch
from solpi_doctor.pi.target import Target
from solpi_doctor.report.status import StatusReport
from solpi_doctor.solpi.activity.growing import GrowingLog
from solpi_doctor.solpi.activity.session_facts import SessionFacts
from solpi_doctor.solpi.activity.summary import SessionActivity
from solpi_doctor.system.files import absolute

__all__ = ["status_follow"]

_POLL_SECONDS = 0.1
_MOST_LOGS = 16


def _sleep(seconds: float) -> bool:
    time.sleep(seconds)
    return True


def status_follow(
    target: Target,
    session: str | None = None,
    all_projects: bool = False,
    *,
    wait: Callable[[float], bool] = _sleep,
) -> Iterator[StatusReport]:
    """A report at once, and one after each change, until `wait` returns False. Starts no Pi."""
    # What the Pi that handed over has logged while Python was starting is news too.
    began = target.hand_over.loaded_at if target.hand_over else datetime.now(UTC)
    install = glance_at_install(target)
    followed = _FollowedLogs(install.locations, session, all_projects, began)
    announced: set[tuple[str, str]] = set()
    last = None
    while True:
        for log in followed.current():
            if activity := log.poll():
                causes = news_in(activity, log.history_lines)
                news = tuple(cause for cause in causes if (log.path, cause) not in announced)
                announced.update((log.path, cause) for cause in news)
                report = _report(install, install.fix.confirm(activity))
                if report != last or news:
                    yield report.but(news=news)
                last = report
        if last is None:
            waiting = no_session_yet(install.locations, session)
            nothing = SessionFacts(locations=install.locations)
            last = report_of(nothing, install.states, [*install.errors, waiting]).but(
                without_solpi=install.is_without_solpi(False)
            )
            yield last
        if not wait(_POLL_SECONDS):
            return


def _report(install: InstallGlance, activity: SessionActivity) -> StatusReport:
    facts = SessionFacts(locations=install.locations, activity=activity)
    is_without = install.is_without_solpi(activity.shows_solpi)
    enabled = Enabled(dict.fromkeys(install.states, False)) if is_without else install.enabled
    findings = diagnose(facts, enabled, install.command_target, *install.errors, policy=SESSION)
    return report_of(facts, install.states, findings).but(without_solpi=is_without)


class _FollowedLogs:
    """The named log; or the latest, and each that is written to from then on."""

    def __init__(
        self, locations: Locations, session: str | None, all_projects: bool, began: datetime
    ) -> None:
        self._locations = locations
        self._session = session
        self._all_projects = all_projects
        self._began = spelled(began)
        self._folders = FolderWatch(locations, all_projects)
        self._logs: dict[str, GrowingLog] = {}
        self._take_first_found(new_from=self._began)

    def current(self) -> list[GrowingLog]:
        if self._session is None:
            for path in self._folders.changed():
                self._take_changed(path)
        elif not self._logs and (
            os.path.lexists(absolute(self._session)) or self._folders.changed()
        ):
            self._take_first_found(new_from="")
        return list(self._logs.values())

    def _take_first_found(self, new_from: str) -> None:
        found = find_sessions(self._locations, self._session, all_projects=self._all_projects)
        if found:
            path = found[0].path
            self._logs[path] = GrowingLog(path, self._locations.agent_dir, new_from)

    def _take_changed(self, path: str) -> None:
        if path in self._logs:
            self._logs[path] = self._logs.pop(path)
        elif is_in_scope(path, self._locations, self._all_projects):
            new_from = self._began if path in self._folders.present_at_first else ""
            self._logs[path] = GrowingLog(path, self._locations.agent_dir, new_from)
        if len(self._logs) > _MOST_LOGS:
            longest_silent = next(iter(self._logs))
            del self._logs[longest_silent]
