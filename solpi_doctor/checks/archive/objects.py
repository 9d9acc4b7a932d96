"""Findings about archived objects: one for each cause, however many objects share it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

from solpi_doctor.catalogue.finding import Finding, Location, Remedy, run_this
from solpi_doctor.catalogue.reasons import archive as reasons
from solpi_doctor.checks.archive.object_faults import (
    ObjectFault,
    faults_of,
    link_fault,
    unreadable_fault,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.checks.sessions.session_files import check_damage, check_log
from solpi_doctor.pi.actions import RunDoctor
from solpi_doctor.solpi.archive.facts import ArchiveFacts, ObjectFacts
from solpi_doctor.solpi.storage import OBJECT_ID
from solpi_doctor.system.text import counted, shortened

_TOLD = 3
_COMMANDS = 5
_LONGEST_ID = 80

_Case = tuple[str | None, ObjectFault]


class Asked(NamedTuple):
    """A request to verify or to recall objects."""

    where: str
    require_sidecar: bool = False
    # Why there was nowhere to look.
    no_session: Finding | None = None


class OtherCopies(NamedTuple):
    """Those that failed, of an object of which a sound copy was found."""

    objects: tuple[ObjectFacts, ...]


@check("archive")
def check_objects(facts: ArchiveFacts, asked: Asked | None = None) -> list[Finding]:
    require_sidecar = asked is not None and asked.require_sidecar
    groups: defaultdict[tuple[str, str], list[_Case]] = defaultdict(list)
    for object_id, fault in _cases(facts, require_sidecar):
        groups[fault.reason.code, fault.about].append((object_id, fault))
    unnamed: Counter[tuple[str, str]] = Counter()
    for unlisted in facts.unlisted:
        faults = faults_of(unlisted.like, require_sidecar=require_sidecar)
        for cause in {(fault.reason.code, fault.about) for fault in faults}:
            unnamed[cause] += unlisted.count
    findings = [_finding(cases, unnamed[cause]) for cause, cases in groups.items()]
    if facts.orphaned_sidecars:
        findings.append(_orphans(facts.orphaned_sidecars, require_sidecar))
    if facts.objects and not facts.opened_by_descriptor:
        message = "Links were looked for before each file was opened, not in the same step."
        findings.append(reasons.SYMLINK_CHECK_WEAK.finding("archive", message))
    return findings


@check("archive")
def check_other_copies(copies: OtherCopies) -> Iterator[Finding]:
    for found in check_objects(ArchiveFacts(objects=copies.objects)):
        yield found.but(id=f"{found.id}, another copy", severity="warning", subject="another copy")


@check("archive-logs")
def check_logs_of_archive(facts: ArchiveFacts) -> Iterator[Finding]:
    for log in facts.damaged_logs:
        yield from check_log(log.session, log.damage, is_empty=log.is_empty)
    for damage in facts.ledger_damage:
        yield from check_damage(damage, "ledger")


@check("archive")
def check_answered(facts: ArchiveFacts, asked: Asked) -> list[Finding]:
    """A request to verify that reached no object must not pass in silence."""
    unanswered, cause = _unanswered(facts, asked.where, asked.require_sidecar), asked.no_session
    if cause is None:
        return unanswered
    # Beside its cause, it is told only to make the run fail.
    fails = cause.severity == "error"
    return [cause, *(found for found in unanswered if found.severity == "error" and not fails)]


def _unanswered(facts: ArchiveFacts, where: str, require_sidecar: bool) -> list[Finding]:
    if facts.unknown_ids:
        ids = [shortened(text, _LONGEST_ID) for text in facts.unknown_ids]
        return [
            reasons.RECALL_UNAVAILABLE.finding(
                ", ".join(ids[:_TOLD]),
                f"There is no object with {'this id' if len(ids) == 1 else 'these ids'} in "
                f"{where}, and no record of one. A model can ask for an id that it made up.",
                run_this(
                    "Look wider with `--all-projects` or `--root DIR`, or list the ids:",
                    RunDoctor("evidence"),
                ),
                evidence=ids,
                about="unknown id",
            )
        ]
    if facts.objects or facts.obstacles or facts.orphaned_sidecars:
        return []
    return [
        reasons.NOTHING_TO_VERIFY.finding(
            "archive",
            f"Nothing was verified: there is no object in {where}, and no record of one.",
            severity="error" if require_sidecar else None,
        )
    ]


def _cases(facts: ArchiveFacts, require_sidecar: bool) -> Iterator[_Case]:
    explained = set()
    for copy in facts.objects:
        for fault in faults_of(copy, require_sidecar=require_sidecar):
            explained.add(fault.path)
            yield copy.id, fault
    for obstacle in facts.obstacles:
        if obstacle.path not in explained:
            yield None, (link_fault if obstacle.cause == "link" else unreadable_fault)(obstacle)


def _finding(cases: Sequence[_Case], unnamed: int) -> Finding:
    first = cases[0][1]
    ids = list(dict.fromkeys(object_id for object_id, _ in cases if object_id))
    sentences = [_told(cases), first.cost]
    if unnamed:
        sentences.append(f"The bundle names {len(ids):,} of them, and only counts the others.")
    return first.reason.finding(
        _subject(ids, unnamed),
        " ".join(filter(None, sentences)),
        _remedy([fault for _, fault in cases]),
        about=first.about,
        location=Location(path=first.path, line=first.line),
        evidence=ids,
    )


def _subject(ids: Sequence[str], unnamed: int = 0) -> str:
    if not ids:
        return "archive"
    count = len(ids) + unnamed
    return ids[0] if count == 1 else counted(count, "object")


def _told(cases: Sequence[_Case]) -> str:
    by_text: defaultdict[str, dict[str | None, None]] = defaultdict(dict)
    for object_id, fault in cases:
        by_text[fault.what][object_id] = None
    if len(by_text) == 1:
        ((what, ids),) = by_text.items()
        return _of_each(what) if len(ids) > 1 else what
    told = [f"{_label([*filter(None, ids)])}{what}" for what, ids in list(by_text.items())[:_TOLD]]
    more = len(by_text) - len(told)
    return " ".join(told) + (f" And {more:,} more like these." if more else "")


def _of_each(what: str) -> str:
    return re.sub(r"\AIts\b", "Each one's", re.sub(r"\AIt\b", "Each", what))


def _label(ids: Sequence[str]) -> str:
    if not ids:
        return ""
    return f"{ids[0]} and {len(ids) - 1:,} more: " if len(ids) > 1 else f"{ids[0]}: "


def _remedy(faults: Sequence[ObjectFault]) -> list[Remedy]:
    """Every fault's first step, then every second step: one resume rebuilds many objects."""
    distinct = list(dict.fromkeys(fault.actions for fault in faults if fault.actions))
    steps = (command for step in zip_longest(*distinct[:_COMMANDS]) for command in step if command)
    remedies = [run_this(faults[0].fix or faults[0].reason.steps[0], *dict.fromkeys(steps))]
    if (more := len(distinct) - _COMMANDS) > 0:
        remedies.append(Remedy(text=f"Do the same for {more:,} more; `--json` lists them."))
    return remedies


def _orphans(paths: Sequence[str], require_sidecar: bool) -> Finding:
    ids = list(dict.fromkeys(OBJECT_ID.findall(path)[-1] for path in paths))
    return reasons.SIDECAR_ORPHANED.finding(
        _subject(ids),
        "A sidecar describes an object that is not beside it.",
        about="archive",
        severity="error" if require_sidecar else None,
        location=Location(path=paths[0]),
        evidence=ids,
    )
