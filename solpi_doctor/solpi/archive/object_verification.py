"""Holding one object against every witness."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

from solpi_doctor.solpi.archive.facts import Difference, ObjectFacts, Problem, Witness, problem_of
from solpi_doctor.solpi.archive.measure import measure, measure_if_same
from solpi_doctor.solpi.archive.quotes import QuoteFinder
from solpi_doctor.solpi.archive.records import ObjectRecord
from solpi_doctor.solpi.archive.sidecar import read_sidecar
from solpi_doctor.solpi.archive.statements import Statement
from solpi_doctor.solpi.storage import kind_of
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.nofollow import Folder

_WITNESSES: tuple[Witness, ...] = ("sidecar", "ledger", "session", "name")
_SETTLE_SECONDS = 0.3
_SETTLE_ROUNDS = 5


def verify(
    folder: Folder,
    object_id: str,
    session: str | None,
    record: ObjectRecord,
    sidecars: Sequence[str],
) -> ObjectFacts:
    path = folder.path_of(f"{object_id}.txt")
    finder = QuoteFinder(quote for quote, _ in record.quotes if quote) if record.quotes else None
    try:
        if session and not record.expected and not sidecars:
            _let_settle(folder, f"{object_id}.txt")
        same = measure_if_same(folder, record.original) if record.original else None
        measured = same or measure(folder, object_id, finder)
    except (OSError, TooLargeError) as error:
        return unread(object_id, session, path, record, problem_of(error, path))
    statements, problems = _hear_sidecars(folder, sidecars)
    statements += record.statements
    if kind_of(object_id) == "reducer":
        statements.append(Statement("name", path, sha256=object_id))
    truth = measured._asdict() | {"id": object_id}
    differences = [found for statement in statements for found in statement.differences(truth)]
    if finder and measured.sha256 == object_id:
        differences += _false_quotes(record, finder)
    heard = {statement.witness for statement in statements if statement.sha256}
    heard.update(difference.witness for difference in differences)
    return ObjectFacts(
        object_id,
        session,
        path,
        *measured,
        witnesses=_in_order(frozenset(heard)),
        hash_confirmed=any(statement.sha256 == measured.sha256 for statement in statements),
        differences=_without_repeats(differences) if differences else (),
        sidecar_problems=tuple(problems),
        cited_by=record.cited_by,
        in_log=record.in_log,
        reduced=record.reduced,
    )


@cache
def _in_order(heard: frozenset[Witness]) -> tuple[Witness, ...]:
    return tuple(witness for witness in _WITNESSES if witness in heard)


def unread(
    object_id: str, session: str | None, path: str, record: ObjectRecord, problem: Problem
) -> ObjectFacts:
    return ObjectFacts(
        object_id,
        session,
        path,
        problem=replace(problem, path=path) if problem.cause == "missing" else problem,
        cited_by=record.cited_by,
        in_log=record.in_log,
        reduced=record.reduced,
    )


def _let_settle(folder: Folder, name: str) -> None:
    """SoL-Pi writes an object in place and records it afterwards, so a running Pi may be in the
    middle of one that is new and not yet recorded."""
    for _ in range(_SETTLE_ROUNDS):
        age = time.time() - folder.status(name).st_mtime
        if abs(age) >= _SETTLE_SECONDS:
            return
        time.sleep(_SETTLE_SECONDS - age)


def _hear_sidecars(folder: Folder, names: Sequence[str]) -> tuple[list[Statement], list[Problem]]:
    statements, problems = [], []
    for name in sorted(names):
        said = read_sidecar(folder, name)
        if isinstance(said, Problem):
            problems.append(said)
        else:
            statements += said
    return statements, problems


def _false_quotes(record: ObjectRecord, finder: QuoteFinder) -> Iterator[Difference]:
    log = record.cited_by.path if record.cited_by else ""
    for quote, line in record.quotes:
        if quote is None or not finder.confirms(quote):
            yield Difference("session", "quote", quote.line if quote else None, log, line)


def _without_repeats(differences: Sequence[Difference]) -> tuple[Difference, ...]:
    first: dict[object, Difference] = {}
    for difference in differences:
        first.setdefault((difference.witness, difference.field, difference.claimed), difference)
    return tuple(first.values())
