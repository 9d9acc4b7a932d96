"""The reports of `recall-verify`, `evidence` and `recall`."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, Self

from solpi_doctor.report.base import Report
from solpi_doctor.solpi.archive.facts import ArchiveFacts, Citation, Integrity, ObjectFacts, Witness
from solpi_doctor.solpi.archive.page import RecallPage
from solpi_doctor.solpi.storage import Kind
from solpi_doctor.system.model import Frozen


@dataclass(frozen=True, slots=True)
class ArchivedObject:
    """One copy of an object. The measures are null if it could not be read.

    `disagreeing` are those of the `witnesses` that differ from it; the others side with it.
    """

    id: str
    kind: Kind
    session: str | None
    path: str
    integrity: Integrity
    witnesses: tuple[Witness, ...]
    disagreeing: tuple[Witness, ...]
    sha256: str | None
    bytes: int | None
    chars: int | None
    lines: int | None
    rebuildable: bool
    cited_by: Citation | None

    @classmethod
    def of(cls, facts: ObjectFacts) -> Self:
        return cls(
            id=facts.id,
            kind=facts.kind,
            session=facts.session,
            path=facts.path,
            integrity=facts.integrity,
            witnesses=facts.witnesses,
            disagreeing=facts.disagreeing,
            sha256=facts.sha256,
            bytes=facts.bytes,
            chars=facts.chars,
            lines=facts.lines,
            rebuildable=facts.in_log,
            cited_by=facts.cited_by,
        )


class ObjectTotal(Frozen):
    """How many objects of one kind have one verdict, and the bytes that were read of them."""

    kind: Kind
    integrity: Integrity
    objects: int
    bytes: int


def totals_of(facts: ArchiveFacts) -> tuple[ObjectTotal, ...]:
    counts: Counter[tuple[Kind, Integrity]] = Counter()
    sizes: Counter[tuple[Kind, Integrity]] = Counter()
    for copy in facts.objects:
        counts[copy.kind, copy.integrity] += 1
        sizes[copy.kind, copy.integrity] += copy.bytes or 0
    for unlisted in facts.unlisted:
        counts[unlisted.like.kind, unlisted.like.integrity] += unlisted.count
        sizes[unlisted.like.kind, unlisted.like.integrity] += unlisted.bytes
    return tuple(
        ObjectTotal(kind=kind, integrity=integrity, objects=count, bytes=sizes[kind, integrity])
        for (kind, integrity), count in sorted(counts.items())
    )


class RecallVerifyReport(Report):
    command: Literal["recall-verify"] = "recall-verify"
    scope: Literal["ids", "all"]
    sessions_searched: int = 0
    totals: tuple[ObjectTotal, ...] = ()
    objects: tuple[ArchivedObject, ...] = ()


class Export(Frozen):
    """`left_out` are the objects that were not verified, for which no sidecar may vouch."""

    path: str
    objects: int
    left_out: tuple[str, ...] = ()


class EvidenceReport(Report):
    """`objects` are newest first. The totals also count those that are not listed."""

    command: Literal["evidence"] = "evidence"
    session: str | None = None
    total: int = 0
    totals: tuple[ObjectTotal, ...] = ()
    objects: tuple[ArchivedObject, ...] = ()
    export: Export | None = None


class RecallReport(Report):
    command: Literal["recall"] = "recall"
    object: ArchivedObject | None = None
    page: RecallPage | None = None

    def is_complete(self) -> bool:
        return self.page is not None
