"""A short piece of a line at fault. It shows the line's structure, and none of its data."""

import re
from collections.abc import Callable, Collection, Iterator

from solpi_doctor.system.secrets import scrub

_WIDTH = 68
_LEAD = 40
# A place further into its line than this is shown without what comes before it.
_CONTEXT = 400
_HIDDEN = "..."
_QUOTES = "\"'`\u2018\u2019\u201c\u201d"
_PUNCTUATION = r"{}\[\],:\ufeff\uff0c\uff1a"
_STRING = "|".join(rf"{quote}(?:[^{quote}\\]|\\.?)*+{quote}?" for quote in "\"'`")
_COMMENT = r"//.*|/\*.*?(?:\*/|$)"
_CODE_TOKEN = re.compile(rf"(?P<comment>{_COMMENT})|(?P<string>{_STRING})|\w+|\s+|.", re.DOTALL)
_JSON_TOKEN = re.compile(
    rf"(?P<comment>{_COMMENT}|#.*)|(?P<mark>\s+|[{_PUNCTUATION}]|`{{3}}|[<=>]{{7}}|[^\w!-~](?=\W))"
    rf'|(?P<string>{_STRING})|[^\s"{_PUNCTUATION}]+',
    re.DOTALL,
)
_COLON = re.compile(r"\s*[:\uff1a]")
_BEFORE_A_MODULE = re.compile(r"\b(?:from|import|require)[\s(]*$")
_HARMLESS = re.compile(
    r"(?i)\s*(?:true|false|null|none|yes|no|on|off|auto|nan|-?infinity"
    r"|[-+]?\d{0,5}(?:[.,]\d{0,6})?(?:e[-+]?\d{1,3})?[x%]?)\s*"
)

_Tokens = list[re.Match[str]]


def is_harmless(value: str) -> bool:
    """A switch, a short number or nothing, however it is misspelt."""
    return _HARMLESS.fullmatch(value[:_WIDTH]) is not None and len(value) <= _WIDTH


def excerpt(text: str, line: int, column: int) -> tuple[str, int]:
    """Code around a place, and the place's column in it. Of strings, only modules' names show."""
    return _around(text, line, column, _CODE_TOKEN, _shown_code)


def json_excerpt(text: str, line: int, column: int, known_keys: Collection[str]) -> tuple[str, int]:
    """The same for JSON, however broken. Keys show, and the harmless values of known keys."""
    return _around(text, line, column, _JSON_TOKEN, lambda tokens: _shown_json(tokens, known_keys))


def _around(
    text: str,
    line: int,
    column: int,
    token_pattern: re.Pattern[str],
    show: Callable[[_Tokens], Iterator[str]],
) -> tuple[str, int]:
    whole, place = text.split("\n", line)[line - 1].rstrip("\r").replace("\t", " "), column - 1
    start = place if place > _CONTEXT else min(place, len(whole) - len(whole.lstrip(" ")))
    tokens = list(token_pattern.finditer(whole, start, place + _CONTEXT))
    shown = _HIDDEN if place > _CONTEXT else ""
    index = len(shown)
    for token, piece in zip(tokens, show(tokens), strict=True):
        if token.start() <= place:
            index = len(shown) + min(place - token.start(), len(piece))
        shown += piece
    shown = shown.rstrip(" ")
    index = min(index, len(shown))
    if len(shown) > _WIDTH and index > _LEAD:
        shown, index = _HIDDEN + shown[index - _LEAD + 3 :], _LEAD
    if len(shown) > _WIDTH:
        shown = shown[: _WIDTH - 3] + _HIDDEN
    return shown, index + 1


def _shown_code(tokens: _Tokens) -> Iterator[str]:
    for token in tokens:
        before = token.string[max(0, token.start() - _LEAD) : token.start()]
        if token["comment"] or (token["string"] and not _BEFORE_A_MODULE.search(before)):
            yield _hidden(token)
        else:
            yield scrub(token[0])


def _shown_json(tokens: _Tokens, known_keys: Collection[str]) -> Iterator[str]:
    key = None
    for token in tokens:
        word = token[0].strip(_QUOTES)
        if token["mark"] or word in known_keys or token[0] in ("true", "false", "null"):
            key = word if word in known_keys else key
            yield token[0]
        elif _COLON.match(token.string, token.end()) and not token["comment"]:
            # Unless it stands where a key does, it may be a value such as user:password.
            before = token.string[: token.start()].rstrip()
            key = word
            is_key = token["string"] and before[-1:] in ("", "{", ",")
            yield scrub(token[0]) if is_key else _hidden(token)
        else:
            yield token[0] if key in known_keys and is_harmless(word) else _hidden(token)


def _hidden(token: re.Match[str]) -> str:
    text = token[0]
    if token["comment"]:
        return f"{text[0] if text[0] == '#' else text[:2]} {_HIDDEN}"
    if token["string"]:
        is_closed = len(text) > 1 and text[-1] == text[0]
        return text[0] + _HIDDEN + (text[0] if is_closed else "")
    return _HIDDEN
