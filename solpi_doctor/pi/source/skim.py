"""Following a package's imports by patterns alone, to find the few files that are worth parsing.

It errs on the side of suspicion: a pattern cannot tell code from a comment, a string or a type.
"""

import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from solpi_doctor.pi.source import resolution, text
from solpi_doctor.pi.source.members import MemberUse, doubtful_members
from solpi_doctor.pi.source.targets import Targets
from solpi_doctor.system.limits import TooLargeError

_SPECIFIER = rb"""(?P<quote>["'`])(?P<specifier>[^"'`\n$]{1,300})(?P=quote)"""
_COMMENT = rb"/\*[^\n]{0,200}?\*/|//[^\n]*+"
# One search finds `import` and `export` by the letters that they share.
_STATEMENT_OR_CALL = re.compile(
    rb"port(?<=\bimport|\bexport)(?![\w$.])(?:\s*+(?P<call>\()(?:\s|%b)*+"
    rb"|(?P<clause>[\w$*,\s]{0,200}?(?:\{(?:%b|[^{}])*+\}\s*+)?)from\s*+|\s*+)%b"
    % (_COMMENT, _COMMENT, _SPECIFIER)
)
_REQUIRE = re.compile(rb"require(?<![\w$.]require)(?P<call>\()\s*+%b" % _SPECIFIER)
_TYPES_ONLY = re.compile(rb"\s*type\s*(?:[{*]|[\w$]+\s*\Z)")
_BOUND_TO = re.compile(
    rb"(?:const|let|var|import)\s*(\{[^{}]*\}|[\w$]+)\s*=\s*(?:\w+\(|await\s+)?\Z"
)
_TAKEN_FROM_CALL = re.compile(
    rb"\s*\)+\.(?:then\(\s*(?:async\s*)?\(?\s*(?P<given>\{[^{}]*\}|[\w$]+)|(?P<member>[\w$]+))"
)
_ACCESS = re.compile(rb"""(?: as \w+\))?(?:\.|\[["'])([\w$]+)""")
_BEFORE_A_CLASS = re.compile(rb"(?:new|instanceof|class [\w$]* ?extends) \Z")
_NAME = re.compile(rb"[\w$]+")


class _Mention(NamedTuple):
    """What looks like an import. `start` and `end` enclose it, up to the specifier."""

    specifier: str
    start: int
    end: int
    clause: bytes
    is_export: bool
    is_call: bool
    at_load: bool


class Skim:
    """`needed` are the absent packages that count even when they are loaded late."""

    def __init__(self, entry_points: Sequence[str], targets: Targets, needed: Collection[str]):
        # Each file that was reached, and the file that first led to it.
        self.importers: dict[str, str | None] = {}
        self.suspects: set[str] = set()
        self._passes_names_on = False
        self._targets, self._api, self._needed = targets, targets.api, needed
        # The names that each file is known to export, and those that others take from it.
        self._exported: dict[str, set[str]] = {}
        self._taken: list[tuple[str, str, _Mention]] = []
        self._read_all(entry_points)
        self._check_own_names()

    def files_to_parse(self) -> Collection[str]:
        """The suspects and the way to each. A name that one passes on may be used anywhere."""
        if self._passes_names_on:
            return self.importers.keys()
        files: set[str] = set()
        path: str | None
        for path in self.suspects:
            while path and path not in files:
                files.add(path)
                path = self.importers[path]
        return files

    def _read_all(self, entry_points: Sequence[str]) -> None:
        at_once: deque[tuple[str, str | None]] = deque((entry, None) for entry in entry_points)
        later: deque[tuple[str, str | None]] = deque()
        while at_once or later:
            at_load = bool(at_once)
            path, importer = (at_once or later).popleft()
            if path in self.importers or not path.endswith(resolution.SCRIPTS):
                continue
            self.importers[path] = importer
            if len(self.importers) > text.MOST_FILES:
                self.suspects.add(path)
                return
            for mention in self._read(path, at_load=at_load, is_entry=importer is None):
                if target := self._targets.file(mention.specifier, path):
                    (at_once if at_load and mention.at_load else later).append((target, path))
                    self._taken.append((path, target, mention))

    def _check_own_names(self) -> None:
        for importer, target, mention in self._taken:
            listed = _listed_names(text.uncommented_list(mention.clause).partition(b"{")[2])
            names = self._exported.get(target)
            if names is not None and any(name.decode() not in names for name, _ in listed):
                self.suspects |= {importer, target}
                self._passes_names_on |= mention.is_export

    def _read(self, path: str, *, at_load: bool, is_entry: bool) -> list[_Mention]:
        try:
            data = text.read_source(path)
        except (OSError, TooLargeError):
            self.suspects.add(path)
            return []
        if b"export" not in data:
            self._exported[path] = set()
        elif (exported := text.exported_by(data)) and not exported.stars:
            self._exported[path] = exported.names
        mentions = list(_mentions(data))
        doubts = [self._is_doubtful(mention, path, data, at_load) for mention in mentions]
        if (
            any(doubts)
            or (is_entry and not _seems_to_have_default(data))
            or _any_survives_a_look(doubtful_members(path, data, self._api), path, data)
        ):
            self.suspects.add(path)
        return mentions

    def _is_doubtful(self, mention: _Mention, path: str, data: bytes, at_load: bool) -> bool:
        fault = self._targets.fault(mention.specifier, path)
        if fault == "package" or (fault and not resolution.is_path(mention.specifier)):
            is_needed = resolution.package_name_in(mention.specifier) in self._needed
            return is_needed or fault == "pi_module" or (at_load and mention.at_load)
        if fault or mention.specifier not in self._api.modules:
            return fault is not None
        if mention.is_export and b"*" in mention.clause:
            self._passes_names_on = True
            return True
        for name, local in _names_taken(mention, data):
            if self._lacks(mention.specifier, name, local, data):
                exported = re.search(rb"export\s*\{[^{}]*\b%b\b" % re.escape(local), data)
                self._passes_names_on |= mention.is_export or exported is not None
                return True
        return False

    def _lacks(self, specifier: str, name: bytes, local: bytes, data: bytes) -> bool:
        if self._api.has_value(specifier, name.decode()) is not False:
            return False
        if self._api.declares(specifier, name.decode()):
            return _seems_used_as_value(data, local)
        return not text.is_asked_about(data, local)


def _mentions(data: bytes) -> Iterator[_Mention]:
    for pattern, cut in ((_STATEMENT_OR_CALL, len("im")), (_REQUIRE, 0)):
        for found in pattern.finditer(data):
            start, clause = found.start() - cut, found.groupdict().get("clause") or b""
            before = text.lead(data, start)
            if found["call"]:
                line = before.rpartition(b"\n")[2]
                at_load = not line or _BOUND_TO.match(line.removeprefix(b"export ")) is not None
            elif _TYPES_ONLY.match(clause) or not _begins_statement(before):
                continue
            else:
                at_load = True
            specifier = found["specifier"].decode(errors="replace")
            is_export, is_call = data.startswith(b"export", start), bool(found["call"])
            yield _Mention(specifier, start, found.end(), clause, is_export, is_call, at_load)


def _begins_statement(before: bytes) -> bool:
    return (b"\n" + before).rstrip(b" \t").endswith((b"\n", b";", b"}", b"*/"))


def _names_taken(mention: _Mention, data: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each name that the file takes from the module, and what the file calls it."""
    pattern, scope = mention.clause, data
    if mention.is_call:
        taken = _TAKEN_FROM_CALL.match(data, mention.end)
        if taken and taken["member"]:
            yield taken["member"], taken["member"]
            return
        bound = _BOUND_TO.search(text.lead(data, mention.start))
        if taken:
            pattern = taken["given"]
        elif bound:
            pattern = bound[1]
        else:
            pattern = b""
        if not mention.at_load:
            scope = data[slice(*text.statement_around(data, mention.start))]
    outside, _, listed = text.uncommented_list(pattern).partition(b"{")
    yield from _listed_names(listed)
    for module in set(_NAME.findall(outside)) - {b"as"}:
        for start, end in text.occurrences(scope, module):
            if accessed := _ACCESS.match(scope, end):
                yield accessed[1], accessed[1]
            elif unpacked := _BOUND_TO.search(text.lead(scope, start)):
                yield from _listed_names(unpacked[1].partition(b"{")[2])


def _listed_names(listed: bytes) -> Iterator[tuple[bytes, bytes]]:
    for item in listed.split(b","):
        words = _NAME.findall(item)
        if words and words[0] != b"type" and b"=" not in item and b"..." not in item:
            yield words[0], words[-1]


def _seems_used_as_value(data: bytes, name: bytes) -> bool:
    return any(
        data.startswith((b"(", b"."), end) or _BEFORE_A_CLASS.search(text.lead(data, start))
        for start, end in text.occurrences(data, name)
    )


def _seems_to_have_default(data: bytes) -> bool:
    exported = rb"default(?:(?<=export default)|(?<=as default)|(?=\s*\}\s*from))\b"
    return re.search(exported, data) is not None or text.may_be_commonjs(data)


def _any_survives_a_look(uses: Iterable[MemberUse], path: str, data: bytes) -> bool:
    """Most doubts about a member end once the one statement around it is parsed."""
    statements = defaultdict(list)
    for use in uses:
        if use.is_shared:
            return True
        statements[text.statement_around(data, use.offset)].append(use)
    if not statements:
        return False
    from solpi_doctor.pi.source.bindings import confirms
    from solpi_doctor.pi.source.syntax import parse

    for (start, end), inside in statements.items():
        tree = parse(path, data[start:end]).root
        if tree.has_error or any(confirms(use, tree, data, start) for use in inside):
            return True
    return False
