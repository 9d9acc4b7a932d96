"""Verifying what one source holds, and what its records say that it should hold."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import attrgetter

from solpi_doctor.pi.sessions.entries import LogEntries
from solpi_doctor.pi.sessions.log import JsonLines, LogDamage
from solpi_doctor.pi.sessions.store import session_at
from solpi_doctor.solpi.archive.facts import DamagedLog, ObjectFacts, Problem, problem_of
from solpi_doctor.solpi.archive.listing import Listing, list_folders, listing_of
from solpi_doctor.solpi.archive.object_verification import unread, verify
from solpi_doctor.solpi.archive.records import ObjectRecord, ObjectRecords
from solpi_doctor.solpi.archive.selection import Selection
from solpi_doctor.solpi.archive.sources import ArchiveSource, root_of_ancestor
from solpi_doctor.solpi.ledger import Ledger
from solpi_doctor.solpi.storage import LEDGER, StorePath, kind_of, object_names
from solpi_doctor.system.files import is_within

_UNSAFE_ID = "its session id is not one under which SoL-Pi stores anything"


@dataclass
class SourceFacts:
    objects: list[ObjectFacts] = field(default_factory=list)
    obstacles: list[Problem] = field(default_factory=list)
    ledger_link: Problem | None = None
    orphaned_sidecars: list[str] = field(default_factory=list)
    damaged_log: DamagedLog | None = None
    ledger_damage: LogDamage | None = None


def verify_source(source: ArchiveSource, selection: Selection | None = None) -> SourceFacts:
    """Beside a running Pi the order matters. A result is logged, then stored, then recorded; so
    listing first and opening last means that no file is missed by its log or found wanting."""
    if source.root is None:
        return SourceFacts(obstacles=[Problem("unreadable", source.log or "", _UNSAFE_ID)])
    return _SourceVerifier(source, source.root, selection).run()


def _repeated(names: Iterable[str]) -> set[str]:
    return {name for name, times in Counter(names).items() if times > 1}


class _SourceVerifier:
    def __init__(self, source: ArchiveSource, root: StorePath, selection: Selection | None) -> None:
        self._source = source
        self._root = root
        self._selection = selection
        self._listings, obstacles = list_folders(root, deep=source.session is not None)
        self._result = SourceFacts(obstacles=obstacles)
        self._records = ObjectRecords()
        self._in_several_folders: set[str] = set()

    def run(self) -> SourceFacts:
        if self._selection and not self._may_hold(self._selection):
            return self._result
        self._read_records()
        plan = self._plan()
        self._in_several_folders = _repeated(chain(*plan.values()))
        for folder_path, owners in plan.items():
            self._result.objects += self._verify_folder(folder_path, owners)
        self._result.orphaned_sidecars = [
            folder_path.below(name).path
            for folder_path, listing in self._listings.items()
            for object_id, names in listing.sidecars.items()
            if object_id not in plan.get(folder_path, ()) and self._is_asked(folder_path, object_id)
            for name in names
        ]
        return self._result

    def _may_hold(self, selection: Selection) -> bool:
        """A quick look, which spares the parsing of logs that have nothing to say."""
        listed = (name for listing in self._listings.values() for name in listing.objects)
        if self._result.obstacles or any(name in selection for name in listed):
            return True
        if any(row.id in selection for row in Ledger(self._root)):
            return True
        hashes = [text.encode() for text in selection.prefixes if text.isalnum()]
        if not hashes or not self._source.log:
            return False
        return any(JsonLines(self._source.log, wanted=lambda line: any(h in line for h in hashes)))

    def _read_records(self) -> None:
        if self._source.log:
            self._read_log(self._source.log)
        if not self._source.session:
            return
        ledger = Ledger(self._root)
        self._records.add_ledger(ledger)
        if ledger.link:
            self._result.ledger_link = Problem("link", ledger.link)
        elif not ledger.damage.is_clean and not self._is_blocked(self._root.below(*LEDGER)):
            self._result.ledger_damage = ledger.damage

    def _read_log(self, path: str) -> None:
        log = LogEntries(path)
        self._records.add_log(log)
        types = self._records.entry_types
        if not log.damage().is_clean or "session" not in types:
            self._result.damaged_log = DamagedLog(
                session=session_at(path), damage=log.damage(), is_empty=not any(types)
            )

    def _plan(self) -> dict[StorePath, dict[str, str | None]]:
        """By folder, the objects to verify and the session that each belongs to."""
        plan: defaultdict[StorePath, dict[str, str | None]] = defaultdict(dict)
        for folder_path, object_id, session in (*self._listed(), *self._recorded()):
            if self._is_asked(folder_path, object_id):
                plan[folder_path][object_id] = session
        return plan

    def _listed(self) -> Iterator[tuple[StorePath, str, str | None]]:
        for folder_path, listing in self._listings.items():
            for object_id in listing.objects:
                yield folder_path, object_id, self._source.session

    def _recorded(self) -> Iterator[tuple[StorePath, str, str | None]]:
        session = self._source.session
        for object_id, record in self._records.by_id.items():
            names = object_names(object_id)[:-1]
            own = self._root.below(*names)
            if own in self._listings and object_id in self._listings[own].objects:
                continue
            if not record.expected and not self._is_blocked(own):
                continue
            for owner in record.owners or (None,):
                if owner is not None and owner != session:
                    yield root_of_ancestor(self._root, owner).below(*names), object_id, owner
                elif not self._belongs_to_other_root(object_id):
                    yield own, object_id, session

    def _belongs_to_other_root(self, object_id: str) -> bool:
        """Each root has its own ledger, but one log names the reducer archives of both."""
        if kind_of(object_id) == "observation":
            return False
        second = self._source.second_root
        is_there = second and os.path.lexists(second.below(*object_names(object_id)).path)
        return self._source.is_second_root or bool(is_there)

    def _verify_folder(
        self, folder_path: StorePath, owners: dict[str, str | None]
    ) -> Iterator[ObjectFacts]:
        # In the order in which the records were made, since memory comes free by whole pages.
        planned = sorted(owners, key=self._line_that_cites)
        found: list[ObjectFacts] = []
        try:
            with folder_path.open_folder() as folder:
                listing: Listing = self._listings.get(folder_path) or listing_of(folder)
                for object_id in planned:
                    record, sidecars = self._record(object_id), listing.sidecars.get(object_id, ())
                    found.append(verify(folder, object_id, owners[object_id], record, sidecars))
                    # The facts take the record's room, so that a large session fits in memory.
                    if object_id not in self._in_several_folders:
                        self._records.by_id.pop(object_id, None)
        except OSError as error:
            problem = problem_of(error, folder_path.path)
            for object_id in planned[len(found) :]:
                path, record = folder_path.below(f"{object_id}.txt").path, self._record(object_id)
                found.append(unread(object_id, owners[object_id], path, record, problem))
        found.sort(key=attrgetter("id"))
        for facts in found:
            yield facts if facts.session == self._source.session else replace(facts, inherited=True)

    def _record(self, object_id: str) -> ObjectRecord:
        return self._records.by_id.get(object_id) or ObjectRecord()

    def _line_that_cites(self, object_id: str) -> int:
        citation = self._record(object_id).cited_by
        return citation.line if citation else 0

    def _is_asked(self, folder_path: StorePath, object_id: str) -> bool:
        if self._source.within and not is_within(folder_path.path, self._source.within):
            return False
        return self._selection is None or object_id in self._selection

    def _is_blocked(self, folder_path: StorePath) -> bool:
        return any(
            is_within(folder_path.path, obstacle.path) for obstacle in self._result.obstacles
        )
