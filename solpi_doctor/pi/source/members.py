"""Uses of a member that Pi's `pi` or `ctx` lacks, as far as the text shows them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.resolution import TYPESCRIPT
from solpi_doctor.pi.source.text import is_asked_about, lead, occurrences, statement_around

_ANNOTATION = re.compile(rb": ?Extension(API|\w*Context)\b")
_FACTORY = re.compile(rb"export default (?:async )?(?:function ?[\w$]* ?)?\(\s*([\w$]+)")
_LAST_NAME = re.compile(rb"([\w$]+)\??\Z")
_KEPT_AS = re.compile(rb"(?:const|let|var) ([\w$]+) ?= ?[\w$.]*\Z")
# A bundler tells variables of one name apart by a number.
_CHAIN = rb"%b(?<![A-Za-z\d$]%b)\d*[?!]?\.([\w$]+)(?:[?!]?\.([\w$]+))?"
_ASSIGNED = re.compile(rb" ?=[^=]")
_RELIED_ON = re.compile(rb"!?[(.\[]")


@dataclass(frozen=True)
class MemberUse:
    """`ctx.ui.gone` has the root `ctx`, the holder `ctx.ui` and the name `gone`."""

    holder: str
    name: str
    offset: int
    root_offset: int
    # The variable is declared at the top of the file, outside the statement that uses it.
    is_shared: bool

    @property
    def root(self) -> str:
        return self.holder.partition(".")[0]


def doubtful_members(path: str, data: bytes, api: ExtensionApi) -> Iterator[MemberUse]:
    """The variable may be something else, and the text may be a comment: a parser must confirm."""
    is_foreseen = cache(lambda name: is_asked_about(data, name) or _is_assigned(data, name))
    for variable, root in _variables(path, data).items():
        for chain in re.finditer(_CHAIN % (re.escape(variable), re.escape(variable)), data):
            holder, group = root, 1
            if chain[2] and api.members(inner := f"{root}.{chain[1].decode()}"):
                holder, group = inner, 2
            name, members = chain[group], api.members(holder)
            if members is None or name.decode() in members:
                continue
            if not _is_relied_on(data, chain.start(), chain.end(group)):
                continue
            is_shared = path.endswith(TYPESCRIPT) and b"\nlet %b:" % variable in data
            may_be_pis = holder != root or is_shared or _meets_pi(data, chain.start())
            if may_be_pis and not is_foreseen(name):
                yield MemberUse(holder, name.decode(), chain.start(group), chain.start(), is_shared)


def _meets_pi(data: bytes, offset: int) -> bool:
    """Whether the statement names one of Pi's types, or registers something."""
    start, end = statement_around(data, offset)
    return any(data.find(sign, start, end) >= 0 for sign in (b"Extension", b".on(", b".register"))


def _variables(path: str, data: bytes) -> dict[bytes, str]:
    """Each name that may stand for `pi` or `ctx` in this file."""
    variables = {b"pi": "pi", b"ctx": "ctx"}
    if factory := _FACTORY.search(data):
        variables.setdefault(factory[1], "pi")
    for annotation in _ANNOTATION.finditer(data) if path.endswith(TYPESCRIPT) else ():
        if name := _LAST_NAME.search(lead(data, annotation.start())[-40:]):
            variables.setdefault(name[1], "pi" if annotation[1] == b"API" else "ctx")
    return variables


def _is_assigned(data: bytes, name: bytes) -> bool:
    return any(
        data[start - 1 : start] == b"." and _ASSIGNED.match(data, end)
        for start, end in occurrences(data, name)
    )


def _is_relied_on(data: bytes, start: int, end: int) -> bool:
    """Reading an absent member only gives `undefined`. Calling it, or looking into it, throws."""
    if _RELIED_ON.match(data, end):
        return True
    kept = _KEPT_AS.search(lead(data, start))
    if not kept or is_asked_about(data, kept[1]):
        return False
    return any(
        later > end and _RELIED_ON.match(data, after) for later, after in occurrences(data, kept[1])
    )
