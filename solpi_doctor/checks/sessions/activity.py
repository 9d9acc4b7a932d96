"""Findings about what each mechanism did in one session."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from solpi_doctor.catalogue.event_wording import RESOLUTIONS, WORDINGS, EventKind
from solpi_doctor.catalogue.finding import Finding, Remedy, run_this
from solpi_doctor.catalogue.reasons.compaction import OCC_NO_BOUNDARY
from solpi_doctor.checks.registry import Need, check
from solpi_doctor.checks.sessions.session_files import (
    LogRead,
    NoSession,
    check_log_read,
    no_session,
)
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.report.outcomes import meaning_of, severity_of
from solpi_doctor.solpi.activity.outcome import BOUNDARIES, Outcome
from solpi_doctor.solpi.activity.session_facts import SessionFacts
from solpi_doctor.solpi.activity.summary import SessionActivity, Tally
from solpi_doctor.system.text import counted

Answers = Mapping[str, bool | None]
A_SESSION = Need("a session", lambda facts: facts.activity is not None)

_MECHANISM_OF = {
    "then_run": "actionFusion",
    "call": "actionFusion",
    "pack": "observationPack",
    "recall": "observationPack",
    "reducer": "evidencePreservingReducer",
    "plan": "onlineContextCompact",
}
_SUBJECTS = {"pack": "obs_recall", "recall": "obs_recall", "reducer": "reducer", "plan": "OCC"}
# These hold of any session that never used the mechanism, so they need a sign that it was on.
_ONLY_IF_ON = {
    EventKind("reducer", Outcome.NOT_LISTED),
    EventKind("reducer", Outcome.PASSED_OVER),
    EventKind("then_run", Outcome.NOT_REQUESTED, "not_offered"),
}
# For these the cause is in the result's text, which a report never shows.
_WORTH_READING = {
    Outcome.FAILED,
    Outcome.MUTATION_FAILED,
    Outcome.SKIPPED,
    Outcome.INVALID,
    Outcome.CALL_FAILED,
}


class EventTopic(NamedTuple):
    """What one finding is about."""

    cause: EventKind
    is_resolved: bool

    @property
    def name(self) -> str:
        words = [*self.cause, "resolved" if self.is_resolved else ""]
        return "/".join(filter(None, words))


class Enabled(NamedTuple):
    """By config key, and absent or None where it is unknown."""

    answers: Answers


def _its_prediction(seen: Finding, other: Finding) -> bool:
    """What the log shows needs no prediction beside it."""
    return seen.severity != "info" and (other.code, other.basis) == (seen.code, "inferred")


@check("log")
def check_session(facts: SessionFacts) -> list[Finding]:
    if facts.activity is None:
        return [no_session(NoSession(facts.locations, facts.asked_for, facts.all_projects))]
    return check_log_read(log_read(facts.activity))


@check("activity", needs=(A_SESSION,), explains=(_its_prediction,))
def check_activity(facts: SessionFacts, mechanisms: Enabled) -> list[Finding]:
    activity, enabled = facts.activity, mechanisms.answers
    assert activity
    findings = []
    for tallies in by_topic(worth_telling(activity, enabled)):
        findings.append(finding_of(tallies, activity.session.path))
    is_idle = activity.has_occ_state and not activity.count("plan", *BOUNDARIES)
    if is_idle and enabled.get("onlineContextCompact") is not False:
        updates = counted(activity.count("plan"), "time")
        message = f"The model used update_plan {updates} and completed no step."
        findings.append(OCC_NO_BOUNDARY.finding("OCC", message))
    return findings


def log_read(activity: SessionActivity) -> LogRead:
    return LogRead(activity.session, activity.damage, not activity.tallies, activity.ledger_damage)


def worth_telling(activity: SessionActivity, enabled: Answers) -> list[Tally]:
    ran = activity.ran()
    told = []
    for tally in activity.tallies:
        severity = severity_of(tally)
        if severity is None or _is_seen_in_a_recall(tally, activity):
            continue
        mechanism = _MECHANISM_OF[tally.type]
        is_loss = severity != "info" and tally.type != "reducer"
        if enabled.get(mechanism) is False and not is_loss:
            continue
        if topic_of(tally).cause in _ONLY_IF_ON and not (enabled.get(mechanism) or ran[mechanism]):
            continue
        told.append(tally)
    return told


def topic_of(tally: Tally) -> EventTopic:
    cause = EventKind(tally.type, tally.outcome, tally.detail)
    if cause not in WORDINGS:
        cause = EventKind(tally.type, tally.outcome)
    return EventTopic(cause, tally.is_resolved)


def by_topic(tallies: Sequence[Tally]) -> list[list[Tally]]:
    """In the order of the wordings."""
    groups: defaultdict[EventTopic, list[Tally]] = defaultdict(list)
    for tally in tallies:
        groups[topic_of(tally)].append(tally)
    order = list(WORDINGS)
    return [groups[topic] for topic in sorted(groups, key=lambda topic: order.index(topic.cause))]


def _is_seen_in_a_recall(tally: Tally, activity: SessionActivity) -> bool:
    """A recall that failed for want of the tool shows what the tool list only suggests."""
    return tally.outcome is Outcome.OUT_OF_REACH and any(
        failed.detail == "no_tool" and not failed.is_resolved
        for failed in activity.select("recall", Outcome.UNAVAILABLE)
    )


def finding_of(tallies: Sequence[Tally], log: str) -> Finding:
    """For the tallies of one topic."""
    first = tallies[0]
    topic, reason = topic_of(first), meaning_of(first).reason
    assert reason is not None
    wording = WORDINGS[topic.cause]
    count = sum(tally.count for tally in tallies)
    calls = [call for tally in tallies for call in tally.calls]
    objects = list(dict.fromkeys(found for tally in tallies for found in tally.objects))
    codes = sorted({code for tally in tallies for code in tally.exit_codes})
    message = wording.message.format(
        calls=counted(count, "call"),
        outputs=counted(count, "output"),
        steps=counted(count, "completed step"),
        objects=counted(len(objects), "output"),
        details=", ".join(sorted({tally.detail for tally in tallies})[:10]),
        exit_codes=f" (exit {', '.join(map(str, codes[:10]))})" if codes else "",
    )
    commands = [wording.action(log)] if wording.action else []
    fix = run_this(wording.fix or reason.steps[0], *commands)
    if first.is_resolved:
        message, fix = f"{message} {RESOLUTIONS[first.type]}", Remedy(text="Nothing needs fixing.")
    elif first.outcome in _WORTH_READING and calls and not commands:
        trace = RunDoctor("trace", ("--content", "--session", log, "--", calls[-1]))
        fix = run_this(f"{fix.text} To read the error:", trace)
    return reason.finding(
        _SUBJECTS.get(first.type) or ", ".join(sorted({tally.tool for tally in tallies})),
        message,
        fix,
        basis="inferred" if wording.is_inferred else "observed",
        severity=severity_of(first),
        evidence=[*calls, *objects] if first.type in ("pack", "recall") else calls,
        about=topic.name,
    )
