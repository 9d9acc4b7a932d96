"""What was measured of archived objects, and where their witnesses differ."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Literal, TypeVar, dataclass_transform

from solpi_doctor.pi.sessions.log import LogDamage
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.solpi.storage import Kind, kind_of
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.nofollow import ChangedError, LinkError

Witness = Literal["sidecar", "ledger", "session", "name"]
Integrity = Literal["verified", "unverified", "failed"]
Cause = Literal["missing", "unreadable", "link", "changed", "too_large", "invalid", "unrecognised"]
Row = TypeVar("Row")


class _Row:
    """What there is one of per object is a slotted dataclass, far smaller than a model."""

    __slots__: tuple[str, ...] = ()

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # Workers send these by the thousand, and a dataclass's own way is several times slower.
        return type(self), attrgetter(*self.__slots__)(self)


@dataclass_transform(frozen_default=True)
def _row(cls: type[Row]) -> type[Row]:
    """Only mypy holds it frozen: `frozen=True` would make it several times as slow to build."""
    return dataclass(slots=True, unsafe_hash=True)(cls)


@dataclass(frozen=True, slots=True)
class Problem:
    """Why a file or folder could not be used. For a link, `path` is the link."""

    cause: Cause
    path: str
    detail: str = ""
    line: int | None = None


@dataclass(frozen=True, slots=True)
class Difference:
    """`claimed` is a hash, an id or a count; for a quote, its line. None if it is none of these."""

    witness: Witness
    field: str
    claimed: str | int | None
    path: str
    line: int | None = None


@_row
class Citation(_Row):
    """The log entry that an object came from, or else the first ledger row that names it."""

    path: str
    line: int
    entry: str | None = None
    time: str | None = None
    tool: str | None = None
    tool_call_id: str | None = None


@_row
class ObjectFacts(_Row):
    """One copy of an object. `witnesses` are those that have a full hash or that differ.

    `hash_confirmed` says that some witness has the measured hash, `in_log` that a log holds the
    object's whole text, `reduced` that a receipt replaced it, and `inherited` that it was found
    through the log of a fork.
    """

    id: str
    session: str | None
    path: str
    sha256: str | None = None
    bytes: int | None = None
    chars: int | None = None
    lines: int | None = None
    problem: Problem | None = None
    witnesses: tuple[Witness, ...] = ()
    hash_confirmed: bool = False
    differences: tuple[Difference, ...] = ()
    sidecar_problems: tuple[Problem, ...] = ()
    cited_by: Citation | None = None
    in_log: bool = False
    reduced: bool = False
    inherited: bool = False

    @property
    def kind(self) -> Kind:
        return kind_of(self.id)

    @property
    def disagreeing(self) -> tuple[Witness, ...]:
        return tuple(dict.fromkeys(difference.witness for difference in self.differences))

    @property
    def agreeing(self) -> tuple[Witness, ...]:
        return tuple(witness for witness in self.witnesses if witness not in self.disagreeing)

    @property
    def integrity(self) -> Integrity:
        if self.problem or self.differences:
            return "failed"
        for problem in self.sidecar_problems:
            if problem.cause != "unrecognised":
                return "failed"
        return "verified" if self.witnesses else "unverified"


class Unlisted(Frozen):
    """More objects in the same state as `like`. They are only counted."""

    like: ObjectFacts
    count: int
    bytes: int


class DamagedLog(Frozen):
    session: SessionFile
    damage: LogDamage
    is_empty: bool


class ArchiveFacts(Frozen):
    """`obstacles` are folders and ledgers that could not be entered or opened."""

    sessions: tuple[str, ...] = ()
    objects: tuple[ObjectFacts, ...] = ()
    unlisted: tuple[Unlisted, ...] = ()
    obstacles: tuple[Problem, ...] = ()
    orphaned_sidecars: tuple[str, ...] = ()
    damaged_logs: tuple[DamagedLog, ...] = ()
    ledger_damage: tuple[LogDamage, ...] = ()
    unknown_ids: tuple[str, ...] = ()
    opened_by_descriptor: bool = True

    @property
    def total(self) -> int:
        return len(self.objects) + sum(unlisted.count for unlisted in self.unlisted)

    def newest_first(self) -> list[ObjectFacts]:
        def cited_at(copy: ObjectFacts) -> tuple[str, int]:
            return (copy.cited_by.time or "", copy.cited_by.line) if copy.cited_by else ("", 0)

        return sorted(self.objects, key=cited_at, reverse=True)


def problem_of(error: OSError | TooLargeError, path: str) -> Problem:
    if isinstance(error, TooLargeError):
        return Problem("too_large", path, str(error))
    if isinstance(error, LinkError):
        return Problem("link", error.filename)
    if isinstance(error, ChangedError):
        return Problem("changed", path)
    if isinstance(error, FileNotFoundError):
        return Problem("missing", path)
    at_fault = error.filename if isinstance(error.filename, str) else path
    return Problem("unreadable", at_fault, (error.strerror or "input or output error").lower())
