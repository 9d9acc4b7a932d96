"""Whether a session would resume, by its log and by its copy on the stage."""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, Severity, run_this
from solpi_doctor.catalogue.reasons.history import SESSION_NOT_RESUMABLE
from solpi_doctor.catalogue.reasons.inputs import SESSION_LOG_DAMAGED
from solpi_doctor.catalogue.reasons.stage import EXTENSION_HANGS, PI_CRASHED
from solpi_doctor.checks.common.remedies import find_culprit
from solpi_doctor.checks.history.telling import (
    HISTORY,
    blamed,
    entry_owner,
    entry_place,
    entry_words,
    go_back,
    history_of,
    remedies_for_culprit,
    sentences,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.history.facts import Resume, ResumeFault
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.scenes import WHEN
from solpi_doctor.pi.actions import RunPi
from solpi_doctor.pi.providers import RULE_BY_ID
from solpi_doctor.system.text import counted

_NEW_SESSION = Remedy(text="Start a new session. Leave this log as it is.")


def _its_symptom(resume: Finding, other: Finding) -> bool:
    if other.code == SESSION_LOG_DAMAGED.code:
        paths = {found.location and found.location.path for found in (resume, other)}
        return other.severity == "info" and len(paths) == 1
    is_an_end = other.code in (PI_CRASHED.code, EXTENSION_HANGS.code) and not other.culprits
    return is_an_end and resume.severity == "error" and WHEN["resume"] in other.message


@check("history", needs=(HISTORY,), explains=(_its_symptom,))
def check_resumes(facts: InstallFacts) -> Iterator[Finding]:
    for resume in history_of(facts).resumes:
        staged = _on_stage(facts) if resume.is_latest else None
        faults = [
            one for one in resume.faults if one.kind != "malformed" or staged or resume.refused
        ]
        if faults:
            yield _of_log(facts, resume, faults, staged)
        elif staged:
            yield _of_stage_alone(resume, *staged)


def _on_stage(facts: InstallFacts) -> tuple[str, Severity] | None:
    """What went wrong as its copy was resumed. An end that an extension caused is told as such."""
    probe, requests = facts.probe, facts.requests
    for end in filter(None, (probe.unfinished, *probe.later_ends)):
        if end.scene == "resume" and not end.handler and not end.stage_lacks:
            if end.how == "exited":
                return f"Pi exited when a copy was resumed{end.said and ': '}{end.said}", "error"
            if end.how == "stalled":
                return "Pi hung when a copy was resumed", "error"
    if requests.unbuilt and requests.unbuilt.scene == "resume":
        return f"Pi could not build a request for a copy: {requests.unbuilt.said}", "error"
    for breach in requests.breaches or ():
        if breach.scene == "resume" and breach.provider and breach.rule in RULE_BY_ID:
            flaw = RULE_BY_ID[breach.rule].flaw
            words = f"The request for a copy {flaw}, which {breach.provider} is reported to refuse"
            return words, "warning"
    return None


def _of_stage_alone(resume: Resume, words: str, severity: Severity) -> Finding:
    return SESSION_NOT_RESUMABLE.finding(
        resume.session,
        sentences(f"The session {resume.session} does not resume", words),
        [_NEW_SESSION, find_culprit("To see whether an extension is the cause:")],
        severity=severity,
        basis="observed" if severity == "error" else "inferred",
        location=Location(path=resume.log),
        about="stage",
    )


def _of_log(
    facts: InstallFacts,
    resume: Resume,
    faults: list[ResumeFault],
    staged: tuple[str, Severity] | None,
) -> Finding:
    """A gap often leaves a stray result too, and then is the one cause."""
    fault = faults[0]
    is_unsendable = any(one.kind in ("orphan", "malformed") for one in faults)
    refused = resume.refused if is_unsendable else 0
    status = f" (HTTP {resume.status})" if resume.status else ""
    doer = {"orphan": fault.other, "malformed": fault.entry}.get(fault.kind)
    owner = entry_owner(facts, doer) if doer and doer.kind != "reply" else None
    remedies = [_way_on(resume, fault, is_fatal=bool(staged and "Pi exited" in staged[0]))]
    if owner:
        remedies += remedies_for_culprit(facts, owner, is_sure=False)
    is_shown_again = staged and (refused or staged[1] == "error")
    return SESSION_NOT_RESUMABLE.finding(
        resume.session,
        sentences(
            f"In the session {resume.session}, {_words(facts, fault)}",
            f"It ends with {counted(refused, 'failed request')}{status}" if refused else None,
            staged[0] if staged else None,
        ),
        remedies,
        severity="error" if is_shown_again else None if resume.is_latest else "info",
        basis="inferred" if fault.kind == "orphan" and not refused else "observed",
        location=Location(path=resume.log, line=(doer or fault.entry).line),
        culprits=blamed(facts, owner),
        about=fault.kind if resume.is_latest else f"earlier/{fault.kind}",
    )


def _words(facts: InstallFacts, fault: ResumeFault) -> str:
    entry, other = fault.entry, fault.other
    place = entry_place(entry)
    if fault.kind == "gap":
        return (
            f"the entry before line {entry.line} is damaged or gone. Pi stops at that gap, so a "
            f"resume has {counted(fault.kept, 'message')} and loses the {fault.lost:,} before it"
        )
    if fault.kind == "malformed":
        return f"{entry_words(facts, entry)} has no valid content ({place})"
    if fault.kind == "orphan":
        return f"{_parting(facts, fault)}. Pi sends the result as it is, and providers refuse that"
    shared = (
        f"the entries on lines {other.line} and {entry.line} both have the id {entry.id}"
        if other
        else ""
    )
    if fault.kind == "cycle":
        lead = f"{shared}, so the parents run" if other else f"the parents of {place} run"
        return f"{lead} in a circle. Pi would follow them until its memory ran out"
    more = f", and {fault.lost - 1:,} more repeat one" if fault.lost > 1 else ""
    return f"{shared}{more}. Pi reads only the later one, and /tree can freeze"


def _parting(facts: InstallFacts, fault: ResumeFault) -> str:
    other = fault.other
    result = f"result of {fault.entry.name} ({entry_place(fault.entry)})"
    if other is None:
        return f"the {result} has no call"
    what = f"{entry_words(facts, other)} ({entry_place(other)})"
    if other.kind == "compaction":
        return f"{what} kept the {result} without its call"
    if other.kind == "result":
        return f"the {result} answers a call that line {other.line} has answered"
    if other.kind == "reply":
        return f"{what} failed or came early, which parts the {result} from its call"
    return f"{what} came between a call and the {result}"


def _way_on(resume: Resume, fault: ResumeFault, *, is_fatal: bool) -> Remedy:
    if fault.kind == "cycle" or is_fatal:
        return _NEW_SESSION
    if fault.kind == "shared-id":
        lead = "Open the session and run /clone, which copies its branch to a sound log:"
        return run_this(lead, RunPi(("--session", resume.log)))
    return go_back(resume.log, fault.way_back)
