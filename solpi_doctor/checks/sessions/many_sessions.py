"""Findings that span sessions: each fault once, with the sessions that have it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, run_this
from solpi_doctor.catalogue.reasons.inputs import EARLIER_SESSION_FAILED, NO_SESSION
from solpi_doctor.checks.registry import check
from solpi_doctor.checks.sessions.activity import A_SESSION, EventTopic, finding_of, topic_of
from solpi_doctor.checks.sessions.session_files import LogRead, check_log_read
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.report.outcomes import meaning_of, severity_of
from solpi_doctor.solpi.activity.outcome import Outcome
from solpi_doctor.solpi.activity.session_facts import CLEARED_BY, SessionFacts
from solpi_doctor.solpi.activity.summary import SessionActivity, Tally
from solpi_doctor.system.text import counted


class Period(NamedTuple):
    """What the sessions since a moment showed, the latest last."""

    faults: Sequence[tuple[SessionFile, Tally]]
    logs: Sequence[LogRead]


class NoRecentSession(NamedTuple):
    since: str
    older: int


@check("log")
def check_recent_session(absent: NoRecentSession) -> Iterator[Finding]:
    yield NO_SESSION.finding(
        "sessions",
        f"No session was active since {absent.since}, so nothing shows what ran.",
        run_this(f"List the {counted(absent.older, 'older session')}:", RunDoctor("sessions")),
    )


@check("activity")
def check_faults(period: Period) -> list[Finding]:
    """A fix is about the latest session that has the fault."""
    by_topic: defaultdict[EventTopic, list[tuple[SessionFile, Tally]]] = defaultdict(list)
    for session, tally in period.faults:
        by_topic[topic_of(tally)].append((session, tally))
    findings = []
    for alike in by_topic.values():
        sessions = [session for session, _ in alike]
        finding = finding_of([tally for _, tally in alike], sessions[-1].path)
        findings.append(_with_sessions(finding, sessions))
    return findings


@check("log")
def check_logs_read(period: Period) -> list[Finding]:
    """One finding for each kind of damage, in the words of the worst and latest."""
    by_kind: defaultdict[tuple[str, str], list[tuple[SessionFile, Finding]]] = defaultdict(list)
    for read in period.logs:
        for finding in check_log_read(read):
            by_kind[finding.code, finding.subject].append((read.session, finding))
    merged = []
    for (code, subject), alike in by_kind.items():
        latest_first = [finding for _, finding in reversed(alike)]
        worst = min(latest_first, key=lambda finding: finding.rank)
        renamed = worst.but(id=f"{code}:{subject}", about=subject)
        merged.append(_with_sessions(renamed, [session for session, _ in alike]))
    return merged


def _with_sessions(finding: Finding, sessions: Sequence[SessionFile]) -> Finding:
    ids = tuple(dict.fromkeys(session.id for session in reversed(sessions)))
    message = f"In {counted(len(ids), 'session')}: {finding.message}"
    return finding.but(message=message, evidence=ids)


@check("activity", needs=(A_SESSION,))
def check_earlier(facts: SessionFacts) -> list[Finding]:
    """A pointer for each error that only earlier sessions have."""
    latest, earlier = facts.activity, facts.earlier
    assert latest
    findings = []
    for outcome, signs in CLEARED_BY.items():
        having = [activity for activity in earlier if _errors(activity, outcome)]
        if not having or _errors(latest, outcome):
            continue
        last = having[0]
        reason = meaning_of(_errors(last, outcome)[0]).reason
        assert reason is not None
        since_then = [latest, *earlier[: earlier.index(last)]]
        is_cleared = any(
            tally.outcome in signs for activity in since_then for tally in activity.tallies
        )
        message = f"{reason.title}, in {counted(len(having), 'session')} shortly before this one."
        if is_cleared:
            message += f" That has gone right since. The last was {last.session.id}."
        command = RunDoctor("status", ("--static", "--session", last.session.path))
        findings.append(
            EARLIER_SESSION_FAILED.finding(
                reason.code,
                message,
                run_this("See what happened in the last of them:", command),
                severity="info" if is_cleared else None,
                evidence=[activity.session.id for activity in having],
            )
        )
    return findings


def _errors(activity: SessionActivity, outcome: Outcome) -> list[Tally]:
    return [
        tally
        for tally in activity.tallies
        if tally.outcome is outcome and severity_of(tally) == "error"
    ]
