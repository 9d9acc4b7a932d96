"""The lines in which two JSON texts differ, with nothing in them that could be a secret."""

import difflib
import re
from collections.abc import Collection, Iterator, Sequence

from solpi_doctor.system.json.locator import STRING, line_and_column
from solpi_doctor.system.json.mistakes import BOM
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import counted

_WIDTH = 160
_CONTEXT = 24
_MOST_PIECES_MATCHED_EXACTLY = 5000
_PIECE = re.compile(r"\w+| +|.", re.DOTALL)
_PLAIN = r"(?i:true|false|null|yes|no|on|off|(?P<number>-?\d{1,7}(?:\.\d{1,4})?))"
_TOKEN = re.compile(
    r"(?P<comment>(?://|#|/\*)(?:(?<=\*)[\s\S]*?(?:\*/|\Z)|[^\r\n]*))"
    rf"|(?P<key>{STRING}(?=\s*+:))"
    rf"""|(?P<plain>(?P<quote>["']?){_PLAIN}(?P=quote)(?![^\s,\]}}]))"""
    rf"|(?P<string>{STRING}|'[^'\n]*')"
    r"|[^\s{}\[\],:\ufeff]+"
)


def changed_lines(old: str, new: str, known_strings: Collection[str]) -> Iterator[str]:
    """Each starts with - or +. Legible: keys, switches, known strings and known keys' numbers."""
    before, after = (_masked(text, known_strings).split("\n") for text in (old, new))
    matcher = difflib.SequenceMatcher(None, old.split("\n"), new.split("\n"), autojunk=False)
    for tag, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if tag != "equal":
            removed, added = before[old_start:old_end], after[new_start:new_end]
            if len(removed) == len(added) == 1 and len(added[0]) > _WIDTH:
                removed[0], added[0] = _differing_parts(removed[0], added[0])
            yield from (f"-{line.rstrip()}" for line in removed)
            yield from (f"+{line.rstrip()}" for line in added)


def changed_places(old: str, new: str) -> Iterator[str]:
    """Each edit by its line and column in `old`. Of the text, only punctuation is shown."""
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    for tag, start, end, new_start, new_end in _opcodes(before, after):
        if tag != "equal":
            offset = len("".join(before[:start]))
            line, column = line_and_column(old, offset)
            removed, added = "".join(before[start:end]), "".join(after[new_start:new_end])
            edits = [f"delete {_described(removed)}"] if removed else []
            edits += [f"write {_described(added)}"] if added else []
            yield f"line {line}, column {column}: {' and '.join(edits)}"


def _opcodes(before: list[str], after: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    """An exact match takes quadratic time, so a long file gets a coarser one."""
    is_long = len(before) > _MOST_PIECES_MATCHED_EXACTLY
    return difflib.SequenceMatcher(None, before, after, autojunk=is_long).get_opcodes()


def _described(text: str) -> str:
    if text == BOM:
        return "the byte order mark"
    is_plain = re.fullmatch(r"""(?i)(?:[ ,:"'\u2018-\u201f]|true|false|null)+""", text)
    return f"`{text}`" if is_plain else counted(len(text), "character")


def _masked(text: str, known_strings: Collection[str]) -> str:
    key = ""

    def shown(token: re.Match[str]) -> str:
        nonlocal key
        key = token[0][1:-1] if token["key"] else key
        line_ends = "\n" * token[0].count("\n")
        if token["plain"] and (not token["number"] or key in known_strings):
            return token[0]
        if token["key"] or (token["string"] and token[0][1:-1] in known_strings):
            return scrub(token[0].replace("\n", " ")) + line_ends
        if token["comment"]:
            return f"{token[0][:2] if token[0][0] == '/' else '#'} ..." + line_ends
        return ('"..."' if token["string"] or token["quote"] else "...") + line_ends

    return _TOKEN.sub(shown, text).replace("\t", "  ")


def _differing_parts(old: str, new: str) -> tuple[str, str]:
    """For a file that is one long line."""
    start = max(_shared_length(old, new) - _CONTEXT, 0)
    tail = max(_shared_length(old[start:][::-1], new[start:][::-1]) - _CONTEXT, 0)
    lead, end = "..." if start else "", "..." if tail else ""
    return lead + old[start : len(old) - tail] + end, lead + new[start : len(new) - tail] + end


def _shared_length(old: str, new: str) -> int:
    differences = (index for index, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    return next(differences, min(len(old), len(new)))
