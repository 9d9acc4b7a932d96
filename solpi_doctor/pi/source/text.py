"""A source file as plain bytes, and what can be told from them without a parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import MIB

SOURCE_BYTES = 4 * MIB
MOST_FILES = 5000

_TOP_LEVEL = re.compile(rb"\n(?=[a-z])")
_TO_LAST_TOP_LEVEL = re.compile(rb"(?s).*\n(?=[a-z])")
_LONGEST_LEAD = 200
_NAME_PART = re.compile(rb"[\w$]")
_ACCESS = re.compile(rb"!?\.([\w$]{1,60})")
_TEST_BEFORE = re.compile(rb"(?:typeof |!)\(?[\w$.?]*\Z")
_CONDITION_BEFORE = re.compile(rb"(?:\bif ?\(|&&|\|\|)\s*[\w$.?]*\Z")
_TEST_AFTER = re.compile(rb"""\s*(?:\?|&&|\|\||[!=]==?\s*(?:undefined|null|void))|["'] in """)
_EXPORT = re.compile(
    rb"""export(?<![^\n]export)\b(?: (?:type )?(?:\{(?P<listed>[^}]*)\}"""
    rb"""|\* from ["'](?P<star>[^"']+))| (?P<default>default)\b"""
    rb"| (?:type )?\* as (?P<alias>[\w$]+)"
    rb"| (?:(?:declare|abstract|async|const(?= enum)) )*[a-z]+\*? (?P<declared>[\w$]+))?"
)
_COMMENT = re.compile(rb"//.*|/\*[\s\S]*?\*/")


@dataclass
class Exported:
    """`names` are of values and of types. `stars` are the modules whose names it passes on."""

    names: set[str] = field(default_factory=set)
    stars: list[str] = field(default_factory=list)


def read_source(path: str) -> bytes:
    """Without a BOM. Raises OSError or TooLargeError."""
    return read_small(path, SOURCE_BYTES).removeprefix(b"\xef\xbb\xbf")


def may_be_commonjs(data: bytes) -> bool:
    return re.search(rb"\bmodule\.exports\b|\bexports[.\[,]|\bexport =", data) is not None


def uncommented_list(listing: bytes) -> bytes:
    """For a list of names, where no string can hold what looks like a comment."""
    return _COMMENT.sub(b"", listing)


def exported_by(data: bytes) -> Exported | None:
    """None unless each export begins a line, in a form that is known here."""
    statements = list(_EXPORT.finditer(data))
    if not statements or not all(statement.lastgroup for statement in statements):
        return None
    exported = Exported()
    for statement in statements:
        listing = uncommented_list(statement[statement.lastgroup or 0]).decode(errors="replace")
        if statement["star"]:
            exported.stars.append(listing)
        else:
            exported.names.update(name.split()[-1] for name in listing.split(",") if name.strip())
    return exported


def occurrences(data: bytes, name: bytes) -> Iterator[tuple[int, int]]:
    """Where a whole name starts and ends. Compiling a pattern for each would cost more."""
    start = data.find(name) if name else -1
    while start >= 0:
        end = start + len(name)
        if not _NAME_PART.match(data, end) and not (start and _NAME_PART.match(data, start - 1)):
            yield start, end
        start = data.find(name, end)


def lead(data: bytes, offset: int) -> bytes:
    """The text just before a place."""
    return data[max(0, offset - _LONGEST_LEAD) : offset]


def is_asked_about(data: bytes, name: bytes) -> bool:
    """Whether the file tests for a name anywhere, so that its absence was foreseen."""
    for start, end in occurrences(data, name):
        before, after = lead(data, start), data[end : end + 30]
        if _TEST_AFTER.match(after):
            return True
        if not after.startswith((b"(", b".", b"[")) and _TEST_BEFORE.search(before):
            return True
        if after.startswith(b")") and _CONDITION_BEFORE.search(before):
            return True
    return False


def members_read(data: bytes, name: bytes) -> tuple[str, ...]:
    """The first few `x` of `name.x`."""
    accesses = (_ACCESS.match(data, end) for _, end in occurrences(data, name))
    return tuple(dict.fromkeys(access[1].decode() for access in accesses if access))[:10]


def statement_around(data: bytes, offset: int) -> tuple[int, int]:
    """The top-level statement, going by indentation. In minified code that is the whole file."""
    preceding = _TO_LAST_TOP_LEVEL.match(data, 0, offset + 1)
    following = _TOP_LEVEL.search(data, offset)
    return preceding.end() if preceding else 0, following.start() if following else len(data)
