"""The codes that a log names only in order to ignore them."""

import re

from solpi_doctor.catalogue.codes import CATALOGUE

# `--ignore A,B` on a command line, or `ignore: A, B` as an action's input.
_IGNORE_OPTION = re.compile(
    r"(?:--ignore[\s=\\]+|\bignore: +)[\"']?(\w+(?:, ?\w+)*)", re.IGNORECASE
)
# A finding's JSON id begins with its code, and is no second mention of it.
_MENTION = re.compile(r"\b([A-Z]++_[A-Z_]++)\b(?!:[^\s:])")
_MARKS_BELOW = ('"ignored": true', '"ignored":true', '<skipped message="Ignored')


def only_ignored(log: str) -> set[str]:
    if "ignore" not in log.lower():
        return set()
    ignored = set()
    counted = set()
    for listed in _IGNORE_OPTION.findall(log):
        ignored.update(listed.upper().replace(",", " ").split())
    for code, passage in _passages(_IGNORE_OPTION.sub(" ", log)):
        if _is_marked_ignored(passage):
            ignored.add(code)
        else:
            counted.add(code)
    return ignored - counted


def _passages(log: str) -> list[tuple[str, str]]:
    """Each mention of a code, with the text from there to the next."""
    mentions = [mention for mention in _MENTION.finditer(log) if mention[1] in CATALOGUE]
    ends = [mention.start() for mention in mentions[1:]] + [len(log)]
    return [
        (mention[1], log[mention.end() : end]) for mention, end in zip(mentions, ends, strict=False)
    ]


def _is_marked_ignored(passage: str) -> bool:
    """Text, Markdown and GitHub mark the finding's own line; JSON and JUnit a later one."""
    first_line = passage.partition("\n")[0]
    return "(ignored)" in first_line or any(mark in passage for mark in _MARKS_BELOW)
