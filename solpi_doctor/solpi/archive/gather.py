"""Gathering the facts of any number of sources."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import TypeVar

from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.solpi.archive.facts import ArchiveFacts, ObjectFacts, Problem
from solpi_doctor.solpi.archive.object_copies import ObjectCopies, PackedCopies
from solpi_doctor.solpi.archive.selection import Selection
from solpi_doctor.solpi.archive.source_verification import SourceFacts, verify_source
from solpi_doctor.solpi.archive.sources import ArchiveSource, sources_of
from solpi_doctor.system import nofollow
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.parallel import Progress, in_processes

Item = TypeVar("Item")


def gather_evidence(session: SessionFile, agent_dir: str | None = None) -> ArchiveFacts:
    """Verify every object of one session. Starts no process."""
    return gather_archive(sources_of(session, agent_dir))


def gather_object(session: SessionFile, object_id: str) -> ObjectFacts | None:
    """Verify one object of a session, by an id that may be any text."""
    try:
        found = gather_archive(sources_of(session, None), Selection([object_id])).objects
    except UsageError:
        return None
    return next((stored for stored in found if stored.id == object_id), None)


def gather_archive(
    sources: Sequence[ArchiveSource],
    selection: Selection | None = None,
    *,
    obstacles: Iterable[Problem] = (),
    progress: Progress | None = None,
    list_sound: bool = True,
    every_copy: PackedCopies | None = None,
) -> ArchiveFacts:
    """Verify the selected objects, or all. Raises UsageError for a prefix of several ids."""
    work: Callable[[ArchiveSource], SourceFacts] = partial(verify_source, selection=selection)
    copies = ObjectCopies(list_sound=list_sound)
    relevant: list[SourceFacts] = []
    in_the_way = list(obstacles)
    with in_processes(work, sources, progress) as coming:
        for found in coming:
            copies.add(found.objects)
            if every_copy is not None:
                every_copy.add(found.objects)
            in_the_way += found.obstacles
            if found.objects or not selection:
                relevant.append(replace(found, objects=[]))
    objects = copies.listed()
    unknown_ids = selection.unknown(copy.id for copy in objects) if selection else ()
    if selection and not unknown_ids:
        # What is wrong elsewhere matters only if it may be hiding an object that was asked for.
        in_the_way = []
    in_the_way += (found.ledger_link for found in relevant if found.ledger_link)
    return ArchiveFacts(
        sessions=_distinct(source.session for source in sources),
        objects=objects,
        unlisted=copies.unlisted(),
        obstacles=_distinct(in_the_way),
        orphaned_sidecars=tuple(
            sorted({path for found in relevant for path in found.orphaned_sidecars})
        ),
        damaged_logs=_distinct(found.damaged_log for found in relevant),
        ledger_damage=_distinct(found.ledger_damage for found in relevant),
        unknown_ids=unknown_ids,
        opened_by_descriptor=nofollow.BY_DESCRIPTOR,
    )


def _distinct(items: Iterable[Item | None]) -> tuple[Item, ...]:
    return tuple(dict.fromkeys(item for item in items if item))
