"""Where each key and value stands in a valid JSON text."""

import json
import re
from dataclasses import dataclass, field

STRING = r'"(?:[^"\\]++|\\.)*+"'
_TOKEN = re.compile(rf'{STRING}|[{{}}\[\]]|[^\s,:{{}}\[\]"]+')


@dataclass(slots=True)
class Member:
    """Offsets in the text. An array item and the root start at their value."""

    start: int
    value_start: int
    end: int
    children: "dict[str | int, Member] | None" = None
    # The use of the same key before this one.
    overrides: "Member | None" = None


@dataclass(frozen=True)
class RepeatedKey:
    key: str
    overridden_start: int
    start: int


@dataclass
class Outline:
    root: Member
    duplicates: list[RepeatedKey] = field(default_factory=list)

    def find(self, *key_path: str | int) -> Member | None:
        """Of equal keys, the last: the one whose value counts."""
        member = self.root
        for step in key_path:
            if not member.children or step not in member.children:
                return None
            member = member.children[step]
        return member


def outline(text: str) -> Outline:
    document: dict[str | int, Member] = {}
    duplicates = []
    open_containers = [("[", document, Member(0, 0, 0))]
    key: re.Match[str] | None = None
    for token in _TOKEN.finditer(text):
        bracket, siblings, container = open_containers[-1]
        if token[0] in "]}":
            container.end = token.end()
            open_containers.pop()
        elif bracket == "{" and key is None:
            key = token
        else:
            member = Member((key or token).start(), token.start(), token.end())
            name = json.loads(key[0]) if key else len(siblings)
            if name in siblings:
                member.overrides = siblings[name]
                duplicates.append(RepeatedKey(str(name), siblings[name].start, member.start))
            siblings[name], key = member, None
            if token[0] in "[{":
                member.children = {}
                open_containers.append((token[0], member.children, member))
    return Outline(document[0], duplicates)


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    """Both count from 1, and the column counts characters."""
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
