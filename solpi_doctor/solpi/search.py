"""Finding text in one session's log and archived objects."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from solpi_doctor.pi.sessions.entry_fields import name_at, object_at, time_of
from solpi_doctor.pi.sessions.log import JsonLines, LogDamage
from solpi_doctor.pi.sessions.store import SessionFile
from solpi_doctor.pi.sessions.transcript import entry_text
from solpi_doctor.solpi.archive.facts import Problem, problem_of
from solpi_doctor.solpi.archive.listing import list_folders
from solpi_doctor.solpi.archive.measure import refuse_huge_object
from solpi_doctor.solpi.archive.sources import roots_of
from solpi_doctor.solpi.storage import StorePath, kind_of
from solpi_doctor.system.files import open_regular
from solpi_doctor.system.limits import SESSION_LINE_BYTES, TooLargeError
from solpi_doctor.system.needle import Needle


class Occurrence(NamedTuple):
    """`source` is a message's role or an entry's type; or, for an object, its kind."""

    source: str
    path: str
    excerpt: str
    entry: str | None = None
    line: int | None = None
    time: str | None = None
    object: str | None = None


@dataclass
class SessionSearch:
    session: SessionFile
    matches: list[Occurrence] = field(default_factory=list)
    damage: LogDamage | None = None
    problems: list[Problem] = field(default_factory=list)


def search_session(
    session: SessionFile, agent_dir: str, needle: Needle, limit: int
) -> SessionSearch:
    """The first match in each entry and in each object, up to `limit` of them."""
    found = SessionSearch(session)
    lines = JsonLines(session.path, wanted=needle.may_be_in)
    in_log = _in_log(lines, needle) if _is_worth_parsing(session.path, needle) else iter(())
    in_roots = (_in_root(root, needle, found.problems) for root in roots_of(session, agent_dir))
    found.matches = list(islice(chain(in_log, *in_roots), limit))
    found.damage = lines.damage()
    return found


def _is_worth_parsing(path: str, needle: Needle) -> bool:
    """Scanning in chunks is quicker than by line. A huge or odd file is left to the line reader."""
    with suppress(OSError), open_regular(path) as stream:
        size = os.fstat(stream.fileno()).st_size
        if stream.read(1) == b"{" and size <= SESSION_LINE_BYTES:
            return needle.may_be_in_file(stream.fileno(), size)
    return True


def _in_log(lines: JsonLines, needle: Needle) -> Iterator[Occurrence]:
    for line, entry in lines:
        if (excerpt := needle.excerpt(entry_text(entry))) is not None:
            source = name_at(object_at(entry, "message"), "role") or name_at(entry, "type")
            yield Occurrence(
                source, lines.path, excerpt, name_at(entry, "id"), line, time_of(entry)
            )


def _in_root(root: StorePath, needle: Needle, problems: list[Problem]) -> Iterator[Occurrence]:
    listings, obstacles = list_folders(root, deep=True)
    problems += obstacles
    for place, listing in listings.items():
        try:
            if listing.objects:
                yield from _in_folder(place, sorted(listing.objects), needle, problems)
        except OSError as error:
            problems.append(problem_of(error, place.path))


def _in_folder(
    place: StorePath, object_ids: list[str], needle: Needle, problems: list[Problem]
) -> Iterator[Occurrence]:
    with place.open_folder() as folder:
        for object_id in object_ids:
            name = f"{object_id}.txt"
            try:
                with folder.reading(name) as (descriptor, size):
                    refuse_huge_object(size)
                    excerpt = needle.excerpt_of_file(descriptor, size)
            except (OSError, TooLargeError) as error:
                problems.append(problem_of(error, place.below(name).path))
                continue
            if excerpt is not None:
                yield Occurrence(
                    kind_of(object_id), place.below(name).path, excerpt, object=object_id
                )
