"""Turning a text that is nearly JSON into the JSON that was meant, and keeping its layout."""

import json
import re

from solpi_doctor.system.json.locator import STRING
from solpi_doctor.system.json.mistakes import BOM, INVISIBLE
from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.limits import TooLargeError

# What is never closed is taken whole, or each opening in it would be followed to the end.
_STRING = rf'{STRING}|"[\s\S]*'
_COMMENT = r"(?://|#)[^\r\n]*|/\*(?:[^*]|\*(?!/))*+(?:\*/)?|```\w*"
_TOKEN = re.compile(
    rf"(?P<string>{_STRING})"
    r"|(?P<quoted>'[^'\"\n]*'|[\u2018-\u201f][^\"\n\u2018-\u201f]*[\u2018-\u201f])"
    rf"|(?P<comment>(?m:^)[ \t]*+(?:{_COMMENT})[ \t]*+\r?\n|(?<![ \t])[ \t]*+(?:{_COMMENT}))"
    r"|(?P<key>(?<![\w$])[A-Za-z_$][\w$]*+(?=\s*+:))"
    r"|(?P<constant>\b(?i:true|false|null)\b)"
    rf"|(?P<invisible>{INVISIBLE})"
)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])")
# Only between lines: within one, two strings in a row more likely mean a stray quote.
_VALUE_END = re.compile(rf'(?:{_STRING}|[\w}}\]])(?P<lacks_comma>(?=[ \t\r]*+\n\s*+["{{]))?')


def repaired(text: str) -> str:
    """Raises ValueError when what was meant is not plain, and TooLargeError."""
    text = _TOKEN.sub(_as_json, text.removeprefix(BOM))
    text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text)
    text = _VALUE_END.sub(_with_comma, text)
    parse_json(text)
    return text


def can_be_repaired(text: str) -> bool:
    try:
        repaired(text)
    except (ValueError, TooLargeError):
        return False
    return True


def _as_json(token: re.Match[str]) -> str:
    match token.lastgroup:
        case "quoted":
            return f'"{token[0][1:-1]}"'
        case "comment":
            return ""
        case "key":
            return json.dumps(token[0])
        case "constant":
            return token[0].lower()
        case "invisible":
            return " "
    return token[0]


def _with_comma(value_end: re.Match[str]) -> str:
    return value_end[0] if value_end["lacks_comma"] is None else f"{value_end[0]},"
