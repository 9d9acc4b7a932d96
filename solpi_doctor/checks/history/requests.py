"""Requests that keep failing, and that are not over."""

from collections.abc import Iterator
from pathlib import PureWindowsPath

from solpi_doctor.catalogue.finding import Finding
from solpi_doctor.catalogue.reasons.day import REQUEST_INVALID
from solpi_doctor.catalogue.reasons.history import REQUESTS_FAILING
from solpi_doctor.catalogue.reasons.machine import MODEL_UNAVAILABLE
from solpi_doctor.checks.common.naming import name_of
from solpi_doctor.checks.history.request_causes import MOST_NAMED, Cause, cause_of, changes_before
from solpi_doctor.checks.history.telling import (
    HISTORY,
    blamed,
    confirmed,
    has_changed,
    history_of,
    in_log,
    is_tool_gone,
    moment,
    sentences,
    span,
    with_history,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.history.facts import Changed, FailingRequests, RequestFault
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import counted

_FAULTS: dict[RequestFault, str] = {
    "login": "login refused",
    "billing": "no credit",
    "no_model": "model or address not found",
    "context_full": "context full",
    "rejected": "request refused",
    "code": "an error in Pi or an extension",
    "empty": "empty replies",
    "network": "no connection",
    "server": "server error",
    "other": "other error",
}


def _on_stage(past: Finding, staged: Finding) -> Finding | None:
    is_of_the_model = (staged.code, staged.subject) == (MODEL_UNAVAILABLE.code, past.subject)
    if is_of_the_model and staged.basis == "observed" and past.severity != "info":
        return with_history(past, staged).but(severity="error")
    return confirmed(past, staged, (REQUEST_INVALID.code,))


@check("history", needs=(HISTORY,), joins=_on_stage)
def check_requests(facts: InstallFacts) -> Iterator[Finding]:
    for failing in history_of(facts).failing_requests:
        cause = cause_of(facts, failing)
        parts = () if cause.is_in_the_log else (cause.owner, *cause.cured_by)
        is_gone = failing.tool and is_tool_gone(facts, failing.tool, failing.owner)
        is_over = is_gone or has_changed(facts, failing.streak.as_of, *parts)
        if not is_over and not _is_the_sessions_fault(facts, failing):
            yield _finding(facts, failing, cause)


def _is_the_sessions_fault(facts: InstallFacts, failing: FailingRequests) -> bool:
    """The check of resumes then tells of these requests."""
    is_pointed = failing.tool or failing.tool_index is not None or failing.compat
    return not is_pointed and any(
        resume.log == failing.streak.log
        and resume.refused >= failing.streak.count
        and any(fault.kind in ("orphan", "malformed") for fault in resume.faults)
        for resume in history_of(facts).resumes
    )


def _finding(facts: InstallFacts, failing: FailingRequests, cause: Cause) -> Finding:
    streak, model = failing.streak, f"{failing.provider}/{failing.model}"
    what = f"The last {streak.count:,} requests" if streak.count > 1 else "The last request"
    how = (f"HTTP {failing.status}, " if failing.status else "") + _FAULTS[failing.fault]
    sessions = f", in {counted(failing.sessions, 'session')}" if failing.sessions > 1 else ""
    is_default = (facts.machine.default_provider, facts.machine.default_model) == (
        failing.provider,
        failing.model,
    )
    return REQUESTS_FAILING.finding(
        model,
        sentences(
            f"{what} to {model} failed ({how}) {span(streak.first, streak.last)}{sessions}",
            failing.said and f'The error: "{failing.said.rstrip(".")}"',
            cause.words,
            _what_changed(facts, failing),
            "Another model has answered since" if failing.has_moved_on else None,
        ),
        cause.remedies,
        basis="observed" if cause.is_sure else "inferred",
        severity="info" if failing.has_moved_on and not is_default else None,
        location=in_log(streak),
        culprits=blamed(facts, cause.owner),
        about=f"{failing.provider}/{failing.fault}",
    )


def _what_changed(facts: InstallFacts, failing: FailingRequests) -> str | None:
    if not failing.last_good or failing.fault == "billing":
        return None
    changes = changes_before(facts, failing)
    names = list(dict.fromkeys(_name(facts, change) for change in changes))
    if len(names) > MOST_NAMED:
        names[MOST_NAMED:] = [f"{len(names) - MOST_NAMED} more"]
    lead = f"The last good one was at {moment(failing.last_good)}"
    return f"{lead}, and then {listed(names)} changed" if names else lead


def _name(facts: InstallFacts, change: Changed) -> str:
    if change.kind == "extension":
        return name_of(facts, change.path)
    return "Pi" if change.kind == "pi" else PureWindowsPath(change.path).name
