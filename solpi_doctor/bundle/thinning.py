"""Keeping a bundle small, however large the archive: every count and every kind of fault stays."""

from collections import defaultdict

from solpi_doctor.solpi.archive.facts import ArchiveFacts, ObjectFacts, Unlisted

MOST_ALIKE = 500


def thinned(archive: ArchiveFacts) -> ArchiveFacts:
    """Of the objects in one state, the newest are listed and the others are counted."""
    by_state: defaultdict[object, list[ObjectFacts]] = defaultdict(list)
    for copy in archive.newest_first():
        by_state[_state(copy)].append(copy)
    listed: set[str] = set()
    unlisted = list(archive.unlisted)
    for alike in by_state.values():
        listed.update(copy.path for copy in alike[:MOST_ALIKE])
        if rest := alike[MOST_ALIKE:]:
            size = sum(copy.bytes or 0 for copy in rest)
            unlisted.append(Unlisted(like=alike[0], count=len(rest), bytes=size))
    objects = tuple(copy for copy in archive.objects if copy.path in listed)
    return archive.but(objects=objects, unlisted=tuple(unlisted))


def _state(copy: ObjectFacts) -> object:
    """All that decides which findings an object is part of."""
    return (
        copy.kind,
        copy.problem and copy.problem.cause,
        copy.witnesses,
        copy.hash_confirmed,
        frozenset((difference.witness, difference.field) for difference in copy.differences),
        frozenset(problem.cause for problem in copy.sidecar_problems),
        copy.cited_by is None,
        copy.in_log,
        copy.reduced,
        copy.inherited,
    )
