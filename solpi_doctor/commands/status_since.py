"""`status --since`: the totals of many sessions."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from typing import Self

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import SESSION
from solpi_doctor.checks.sessions.activity import (
    Answers,
    log_read,
    worth_telling,
)
from solpi_doctor.checks.sessions.many_sessions import (
    NoRecentSession,
    Period,
)
from solpi_doctor.checks.sessions.savings import PeriodCosts
from solpi_doctor.checks.sessions.session_files import (
    LogRead,
    NoSession,
)
from solpi_doctor.commands.status import InstallGlance, glance_at_install
from solpi_doctor.pi.sessions.entry_fields import spelled
from solpi_doctor.pi.sessions.store import SessionFile, find_sessions
from solpi_doctor.pi.target import HistoryScope, Target
from solpi_doctor.report.costs import cost_fields
from solpi_doctor.report.outcomes import severity_of
from solpi_doctor.report.period import DayTotals, PeriodTotals, mechanism_use
from solpi_doctor.report.session_summary import count_errors, mechanism_counts, model_uses
from solpi_doctor.report.status import MechanismStatus, StatusReport
from solpi_doctor.solpi.activity.event import TOOL_EVENTS
from solpi_doctor.solpi.activity.period import Family, families, read_period
from solpi_doctor.solpi.activity.summary import SessionActivity, Tally
from solpi_doctor.solpi.savings.spending import Spending
from solpi_doctor.system.moments import past_moment
from solpi_doctor.system.parallel import in_processes

__all__ = ["status_since"]

_BATCHES = 64


@dataclass
class _Totals:
    """What is kept of any number of sessions."""

    sessions: set[str] = field(default_factory=set)
    tool_calls: int = 0
    errors: int = 0
    shows_solpi: bool = False
    counts: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    ran: set[tuple[str, bool | None]] = field(default_factory=set)
    requests: list[Tally] = field(default_factory=list)
    faults: list[tuple[SessionFile, Tally]] = field(default_factory=list)
    logs: list[LogRead] = field(default_factory=list)

    @classmethod
    def of(cls, activity: SessionActivity, enabled: Answers) -> Self:
        session = activity.session
        counts = {key: Counter(counts) for key, counts in mechanism_counts(activity).items()}
        told = worth_telling(activity, enabled)
        read = log_read(activity)
        return cls(
            sessions={session.id} if activity.tallies else set(),
            tool_calls=sum(map(activity.count, TOOL_EVENTS)),
            errors=count_errors(activity),
            shows_solpi=activity.shows_solpi,
            counts=defaultdict(Counter, counts),
            ran=set(activity.ran().items()),
            requests=activity.select("request"),
            faults=[(session, tally) for tally in told if severity_of(tally) != "info"],
            logs=[] if read.is_sound else [read],
        )

    def add(self, other: Self) -> None:
        self.sessions |= other.sessions
        self.tool_calls += other.tool_calls
        self.errors += other.errors
        self.shows_solpi |= other.shows_solpi
        for key, counts in other.counts.items():
            self.counts[key].update(counts)
        self.ran |= other.ran
        self.requests += other.requests
        self.faults += other.faults
        self.logs += other.logs

    def has_run(self, key: str) -> bool | None:
        if (key, True) in self.ran:
            return True
        return None if (key, None) in self.ran or not self.ran else False


# Some sessions' totals by day, and what they cost.
_Read = tuple[dict[str, _Totals], Spending]


def status_since(
    target: Target, when: str, session: str | None = None, all_projects: bool = False
) -> StatusReport:
    """`when` is a date, a time, or an age such as `30d`. Starts no Pi, and verifies no archive."""
    since = spelled(past_moment(when, datetime.now(UTC)))
    scope = HistoryScope(session, all_projects, since=since)
    install = glance_at_install(replace(target, history=scope))
    locations = install.locations
    logs = find_sessions(locations, session, all_projects=all_projects)
    recent = [log for log in reversed(logs) if (log.updated or since) >= since]
    work = partial(_read_batch, install=install, since=since)
    with in_processes(work, _batches(families(recent))) as results:
        whole, days, spent = _added_up(results)
    costs = cost_fields(Spending.of(spent, locations.agent_dir), install.config)
    if install.with_solpi is False:
        costs = {"usage": costs.get("usage")}
    absent = (
        NoRecentSession(when, len(logs)) if logs else NoSession(locations, session, all_projects)
    )
    found = Period(whole.faults, whole.logs) if recent else absent
    return StatusReport(
        findings=tuple(
            diagnose(
                found,
                PeriodCosts(costs, install.config_path),
                install.command_target,
                *install.errors,
                policy=SESSION,
            )
        ),
        without_solpi=install.is_without_solpi(whole.shows_solpi),
        period=_period(since, all_projects, whole, days) if recent else None,
        **costs,
        mechanisms={
            key: MechanismStatus.of(state, whole.has_run(key), whole.counts[key])
            for key, state in install.states.items()
        },
    )


def _batches(found: Sequence[Family]) -> list[Sequence[Family]]:
    """A worker adds up a batch itself, since to pass on each session costs a tenth of its time."""
    size = len(found) // _BATCHES + 1
    return [found[start : start + size] for start in range(0, len(found), size)]


def _read_batch(batch: Sequence[Family], install: InstallGlance, since: str) -> _Read:
    days: defaultdict[str, _Totals] = defaultdict(_Totals)
    spent = []
    for family in batch:
        for its_days, spending in read_period(family, install.locations.agent_dir, since):
            spent.append(spending)
            for day, activity in its_days:
                days[day].add(_Totals.of(install.fix.confirm(activity), install.enabled.answers))
    return days, Spending.of(spent, install.locations.agent_dir)


def _added_up(results: Iterable[_Read]) -> tuple[_Totals, dict[str, _Totals], list[Spending]]:
    """The whole, each day in order, and what each batch cost."""
    days: defaultdict[str, _Totals] = defaultdict(_Totals)
    spent = []
    for its_days, spending in results:
        spent.append(spending)
        for day, totals in its_days.items():
            days[day].add(totals)
    in_order, whole = dict(sorted(days.items())), _Totals()
    for totals in in_order.values():
        whole.add(totals)
    return whole, in_order, spent


def _period(
    since: str, all_projects: bool, whole: _Totals, days: dict[str, _Totals]
) -> PeriodTotals:
    models = model_uses(whole.requests)
    return PeriodTotals(
        since=since,
        all_projects=all_projects,
        sessions=len(whole.sessions),
        requests=sum(use.requests for use in models),
        tool_calls=whole.tool_calls,
        errors=whole.errors,
        tokens=sum(use.tokens for use in models),
        models=models,
        use=mechanism_use(whole.counts),
        days=tuple(_day(date, totals) for date, totals in days.items() if totals.sessions),
    )


def _day(date: str, totals: _Totals) -> DayTotals:
    models = model_uses(totals.requests)
    return DayTotals(
        date=date,
        sessions=len(totals.sessions),
        requests=sum(use.requests for use in models),
        tokens=sum(use.tokens for use in models),
        errors=totals.errors,
        fired={key: use.fired for key, use in mechanism_use(totals.counts).items()},
    )
