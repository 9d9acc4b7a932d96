"""What is harmless wherever it comes from: plain words, and the classes and codes of errors."""

import errno
import re
import signal
from collections.abc import Iterator
from functools import cache
from pathlib import Path

# Each ending, and what may stand in its place in the listed word.
_ENDINGS = {
    "'s": ("",), "s": ("",), "es": ("",), "ies": ("y",), "ed": ("", "e"), "ied": ("y",),
    "ing": ("", "e"), "ings": ("", "e"), "er": ("", "e"), "ers": ("", "e"), "est": ("", "e"),
    "ly": ("",), "able": ("", "e"), "edly": ("", "e"), "ally": ("",), "ness": ("",),
    "ment": ("",), "ation": ("", "e"), "ion": ("", "e"), "-only": ("",), "-owned": ("",),
    "-specific": ("",), "-based": ("",), "-backed": ("",), "-relative": ("",), "-level": ("",),
}  # fmt: skip
_PREFIX = re.compile(r"(?:(?:un|re|non|pre|sub|auto|multi)-?|(?:post|cross|mid|per|in)-)(?=\w{3})")
_SHORTEST_STEM = 3
# A password can be made of plain words too, so a compound needs the form of a class or a code.
_CLASS_OR_CODE = re.compile(
    r"[A-Z][A-Za-z]*(?:Error|Exception|Warning)"
    r"|(?i:(?:err|und_err|sqlite|cert|unable|invalid|unsupported|missing|insufficient|max|tool"
    r"|session|before|after|agent|turn|message)(?:_[a-z]+)+"
    r"|(?:[a-z]+_)+(?:error|exceeded|exhausted|found|failed|denied|required|expired|id|ids))"
    r"|(?:[A-Z]+_)+(?:API_KEY|TOKEN|URL|DIR|PATH|HOME)"
)
_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_NUMBERED_CODE = re.compile(r"(?:TS|DEP)\d{4}|E\d{3}|obs_[0-9a-f]{24}")


def is_plain(word: str) -> bool:
    """In lower case, capitalised or in capitals. Any other spelling must be listed as it is."""
    if word in _listed() or (len(word) == 1 and word.isascii() and word.isalpha()):
        return True
    lower = word.lower()
    if word not in (lower, lower.capitalize(), lower.upper()):
        return False
    return not _listed().isdisjoint(_stems(lower.replace("\u2019", "'")))


def is_class_or_code(word: str) -> bool:
    if _CLASS_OR_CODE.fullmatch(word):
        return all(map(is_plain, _PART.findall(word)))
    return _NUMBERED_CODE.fullmatch(word) is not None


def _stems(word: str) -> Iterator[str]:
    prefix = _PREFIX.match(word)
    for form in (word, word[prefix.end() :]) if prefix else (word,):
        yield form
        for ending, replacements in _ENDINGS.items():
            stem = form.removesuffix(ending)
            stems = [stem + replacement for replacement in replacements]
            if stem[-2:-1] == stem[-1:]:
                stems.append(stem[:-1])
            if stem != form:
                yield from (s for s in stems if len(s) >= _SHORTEST_STEM or ending == "s")


@cache
def _listed() -> frozenset[str]:
    text = Path(__file__).with_name("words.txt").read_text(encoding="utf-8")
    codes = (name for name in (*dir(errno), *dir(signal)) if name.isupper())
    return frozenset((*re.sub(r"(?m)^#.*", "", text).split(), *codes))
