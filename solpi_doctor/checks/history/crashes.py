"""Crashes that Pi recorded, and that are not over."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons.history import PI_CRASHED_RECENTLY
from solpi_doctor.catalogue.reasons.install import PI_START_FAILED
from solpi_doctor.catalogue.reasons.stage import PI_CRASHED
from solpi_doctor.catalogue.reasons.tools import TOOL_SURFACE_UNVERIFIED
from solpi_doctor.checks.common.naming import located, name_of, spelled
from solpi_doctor.checks.history.telling import (
    HISTORY,
    blamed,
    confirmed,
    entry_owner,
    entry_words,
    has_changed,
    history_of,
    moment,
    of,
    remedies_for_culprit,
    sentences,
    span,
    with_history,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.history.facts import Crash
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import RunPi
from solpi_doctor.system.phrases import listed

_COMPARED_CHARS = 60
_MOST_SUSPECTS = 5


def _on_stage(past: Finding, staged: Finding) -> Finding | None:
    said = past.message.partition(". ")[2][:_COMPARED_CHARS].partition(". ")[0].rstrip(".")
    is_alike = said and said in staged.message and staged.severity == "error"
    if is_alike and (not past.culprits or past.culprits == staged.culprits):
        return with_history(past, staged)
    return confirmed(past, staged, (PI_CRASHED.code, PI_START_FAILED.code))


def _settles_suspicion(past: Finding, other: Finding) -> bool:
    is_suspicion = (other.code, other.subject) == (TOOL_SURFACE_UNVERIFIED.code, past.subject)
    return is_suspicion and past.severity == "error"


@check("history", needs=(HISTORY,), joins=_on_stage, explains=(_settles_suspicion,))
def check_crashes(facts: InstallFacts) -> Iterator[Finding]:
    alike: defaultdict[str, list[Crash]] = defaultdict(list)
    for crash in history_of(facts).crashes:
        owner = _owner(facts, crash)
        if (owner or crash.is_of_this_project) and not _is_over(facts, crash, owner):
            alike[owner or (crash.frame.path if crash.frame else "")].append(crash)
    return (_finding(facts, crashes) for crashes in alike.values())


def _owner(facts: InstallFacts, crash: Crash) -> str | None:
    return crash.owner or entry_owner(facts, crash.doing)


def _is_over(facts: InstallFacts, crash: Crash, owner: str | None) -> bool:
    if owner or crash.frame:
        return has_changed(facts, crash.as_of, owner)
    version = facts.toolchain.pi_version
    if crash.pi_version and version:
        return crash.pi_version != version
    return has_changed(facts, crash.as_of, "pi")


def _finding(facts: InstallFacts, crashes: Sequence[Crash]) -> Finding:
    last = crashes[-1]
    owner = _owner(facts, last)
    is_sure = last.owner_by in ("stack", "dependency") or bool(last.frame)
    when = f"at {moment(last.at)}"
    if len(crashes) > 1:
        when = f"{len(crashes)} times, {span(crashes[0].at, last.at)}"
    verb = "seems to have crashed" if last.record == last.log else "crashed"
    path = owner or (last.frame.path if last.frame else None)
    is_repeated = is_sure and _was_suspected(facts, owner, last)
    again = "It does so on the stage too" if is_repeated else ""
    return PI_CRASHED_RECENTLY.finding(
        path or "pi",
        sentences(f"Pi {verb} {when}", last.said, _whose(facts, last, owner), again),
        remedies_for_culprit(facts, owner, is_sure=is_sure) if owner else _without_owner(last),
        basis="inferred" if owner and not is_sure else "observed",
        severity="error" if is_repeated else None,
        location=located(last.frame) or Location(path=last.record),
        culprits=blamed(facts, path),
        about="crash",
    )


def _was_suspected(facts: InstallFacts, owner: str | None, crash: Crash) -> bool:
    """Whether it ended the staged Pi in the same words, which the stage alone could not verify."""
    probe, said = facts.probe, crash.said[:_COMPARED_CHARS]
    ends = [(end.handler, end.said) for end in probe.unverified_ends]
    ends += [(one.handler, one.said) for one in probe.suspicions if one.control != "passed"]
    return any(by and by.path == owner and said and said in words for by, words in ends)


def _whose(facts: InstallFacts, crash: Crash, owner: str | None) -> str:
    if crash.owner:
        return {
            "stack": "The stack runs through {}",
            "dependency": "The stack runs through a package that {} depends on",
        }.get(crash.owner_by or "", "Only the source of {} holds what the record names").format(
            name_of(facts, crash.owner)
        )
    if crash.frame:
        return f"The stack runs through {spelled(crash.frame)}, which no setting loads"
    lead, doing = "The record names no extension", crash.doing
    if crash.record == crash.log:
        lead = "This Pi keeps no record of it"
    if doing is None:
        drawers = listed([name_of(facts, path) for path in crash.suspects[:_MOST_SUSPECTS]])
        return f"{lead}. Lines of their own are drawn by {drawers}" if drawers else lead
    if doing.kind == "reply":
        return f'{lead}, but the tool "{doing.name}"{of(facts, owner)} was running'
    if doing.is_malformed:
        return f"{lead}, but the session holds {entry_words(facts, doing)} with no valid content"
    return f"{lead}, but the session had just got {entry_words(facts, doing)}"


def _without_owner(crash: Crash) -> list[Remedy]:
    if crash.frame:
        return [Remedy(text="Correct that file, or stop loading it with `-e` or by an import.")]
    if crash.suspects:
        return [Remedy(text="Widen the terminal, and update those extensions or turn them off.")]
    return [
        run_this("Update Pi:", RunPi(("update",))),
        run_this(
            "If it goes on, see whether Pi crashes without extensions too:",
            RunPi(("--no-extensions",)),
        ),
    ]
