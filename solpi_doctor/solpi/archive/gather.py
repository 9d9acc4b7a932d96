"""Gathering the facts of any number of sources."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.solpi.archive.facts import ArchiveFacts, ObjectFacts, Problem
from solpi_doctor.solpi.archive.selection import Selection
from solpi_doctor.solpi.archive.source_verification import SourceFacts, verify_source
from solpi_doctor.solpi.archive.sources import ArchiveSource, sources_of
from solpi_doctor.system import nofollow
from solpi_doctor.system.parallel import Progress, map_in_processes


def gather_evidence(session: SessionFile, agent_dir: str | None = None) -> ArchiveFacts:
    """Verify every object of one session. Starts no process."""
    return gather_archive(sources_of(session, agent_dir))


def gather_archive(
    sources: Sequence[ArchiveSource],
    selection: Selection | None = None,
    *,
    obstacles: Iterable[Problem] = (),
    progress: Progress | None = None,
) -> ArchiveFacts:
    """Verify the selected objects, or all. Raises UsageError for a prefix of several ids."""
    work: Callable[[ArchiveSource], SourceFacts] = partial(verify_source, selection=selection)
    verified = map_in_processes(work, sources, progress)
    objects = _each_copy_once(facts for found in verified for facts in found.objects)
    unknown_ids = selection.unknown(facts.id for facts in objects) if selection else ()
    in_the_way = [*obstacles, *(problem for found in verified for problem in found.obstacles)]
    if selection:
        # What is wrong elsewhere matters only if it may be hiding an object that was asked for.
        verified = [found for found in verified if found.objects]
        in_the_way = in_the_way if unknown_ids else []
    in_the_way += filter(None, (found.ledger_link for found in verified))
    return ArchiveFacts(
        sessions=tuple(dict.fromkeys(source.session for source in sources if source.session)),
        objects=objects,
        obstacles=tuple(dict.fromkeys(in_the_way)),
        orphaned_sidecars=tuple(
            sorted({path for found in verified for path in found.orphaned_sidecars})
        ),
        damaged_logs=tuple(dict.fromkeys(filter(None, (found.damaged_log for found in verified)))),
        ledger_damage=tuple(
            dict.fromkeys(filter(None, (found.ledger_damage for found in verified)))
        ),
        unknown_ids=unknown_ids,
        opened_by_descriptor=nofollow.BY_DESCRIPTOR,
    )


def _each_copy_once(objects: Iterable[ObjectFacts]) -> tuple[ObjectFacts, ...]:
    """A fork and its parent both cite the parent's reducer archives. A failure always stands."""
    by_path: dict[str, ObjectFacts] = {}
    for facts in objects:
        earlier = by_path.get(facts.path)
        by_path[facts.path] = max(earlier, facts, key=_weight) if earlier else facts
    return tuple(by_path.values())


def _weight(facts: ObjectFacts) -> tuple[bool, int, bool]:
    return facts.integrity == "failed", len(facts.witnesses), not facts.inherited
