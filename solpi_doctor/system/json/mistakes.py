"""Naming why a text is not JSON, in the terms of the person who saved it."""

import json
import re
from dataclasses import dataclass

from solpi_doctor.system.json.locator import STRING

BOM = "\ufeff"
INVISIBLE = "[\x0b\x0c\x1a\x85\xa0\u2000-\u200f\u2028\u2029\u202f\u2060\u3000\ufeff]"
_BLANK = " \t\r\n"
_COMMENT = r"(?://|#)[^\n]*|/\*[\s\S]*?(?:\*/|\Z)"


@dataclass(frozen=True)
class Mistake:
    """`removable` matches all mistakes of the kind, if deleting them is the whole remedy."""

    cause: str
    remedy: str
    removable: str = ""


_STARTS_WITH_BOM = Mistake(
    "it starts with a byte order mark (BOM)", "Save it as UTF-8 without a BOM.", BOM
)
_EMPTY = Mistake("the file is empty", "Write a JSON object in it, or delete it.")
_CUT_SHORT = Mistake("it ends too early", "Close each open string, bracket and brace.")
_TRAILING_COMMA = Mistake(
    "it has a trailing comma",
    "Remove each comma that stands before a closing brace or bracket.",
    rf",(?=(?:[{_BLANK}]|{_COMMENT})*+[}}\]])",
)
_CONSTANT = Mistake("NaN and Infinity are not JSON", "Write a finite number.")
_OTHER = Mistake("a key or a value is missing or malformed", "Correct the JSON at that place.")

# Matched against the text at which the parser stopped.
_BY_TEXT = {
    r"//|/\*|#": Mistake("it has a comment", "Remove the comments: JSON has none.", _COMMENT),
    "'": Mistake("it has single quotes", 'Put keys and strings in double quotes (").'),
    "[\u2018-\u201f\u00ab\u00bb]": Mistake(
        "it has smart quotes", 'Replace the curly quotes with straight double quotes (").'
    ),
    "<{7}|={7}|>{7}": Mistake("it has merge conflict markers", "Finish the merge."),
    "```": Mistake("it has a Markdown code fence", "Remove the lines of backticks.", r"```\w*"),
    "\0": Mistake("it has NUL bytes, as a crash or UTF-16 leaves", "Save it again as UTF-8."),
    INVISIBLE: Mistake(
        "it has an invisible character, such as a no-break space",
        "Retype the white space there with plain spaces.",
    ),
    "[\uff0c\uff1a\uff5b\uff5d]": Mistake(
        "it has full-width punctuation", "Retype commas, colons and braces in ASCII."
    ),
}
_BAD_NUMBER = Mistake(
    "a number is malformed", "Write it as 12 or 0.5: with a decimal point, and no unit or plus."
)
# Matched against the parser's message, then against the text.
_BY_MESSAGE = (
    ("Extra data", "", Mistake("text follows the end of the JSON", "Keep one top-level value.")),
    (
        "Expecting value",
        r"(?i:true|false|null|none)\b",
        Mistake("true, false or null is misspelt", "Write true, false and null in lower case."),
    ),
    ("Expecting value", r"[-+.]", _BAD_NUMBER),
    (
        "Expecting value",
        r"[^\W\d]",
        Mistake("a word has no quotes", "Write true, false, a number or a string in quotes."),
    ),
    ("Expecting property", r"(?<=\d,)\d", _BAD_NUMBER),
    ("Expecting property", r"[\w$]", Mistake("a key has no quotes", "Put it in double quotes.")),
    ("Expecting ','", r"(?<=\d)[\w.%]", _BAD_NUMBER),
    ("Expecting ','", r"[}\]]", Mistake("brackets do not match", "Close the inner one first.")),
    ("Expecting ','", "", Mistake("a comma is missing", "Put a comma after the previous value.")),
    ("Expecting ':'", "", Mistake("a colon is missing", "Put a colon after the key.")),
)
_IN_STRING = {
    "Invalid \\": Mistake(
        "a string has a lone backslash", "Double each backslash, or use forward slashes in a path."
    ),
    "Invalid control": Mistake(
        "a string has a raw line break, tab or control character",
        "Close the string's quotes on the same line, and write a tab as \\t.",
    ),
    "Unterminated": _CUT_SHORT,
}


def wrong_encoding(data: bytes) -> Mistake | None:
    encoding = json.detect_encoding(data)
    if encoding.startswith("utf-8") or not data.strip(b"\0"):
        return None
    return Mistake(f"it is saved as {encoding[:6].upper()}", _STARTS_WITH_BOM.remedy)


def find_mistake(text: str, error: ValueError) -> tuple[Mistake, int]:
    """What made `parse_json` raise `error`, and its offset."""
    if text.startswith(BOM):
        return _STARTS_WITH_BOM, 0
    if not text.strip(_BLANK):
        return _EMPTY, 0
    if not isinstance(error, json.JSONDecodeError):
        found = re.finditer(rf"{STRING}|(NaN|-?Infinity)", text)
        return _CONSTANT, next(match.start() for match in found if match[1])
    for message, mistake in _IN_STRING.items():
        if error.msg.startswith(message):
            return mistake, error.pos
    return _outside_strings(text, error.msg, error.pos)


def _outside_strings(text: str, message: str, offset: int) -> tuple[Mistake, int]:
    before = text[:offset].rstrip(_BLANK)
    if offset == len(text):
        return _CUT_SHORT, len(before)
    # Python 3.13 began to point at the comma; before that it pointed at the bracket.
    if message.startswith("Illegal trailing comma"):
        return _TRAILING_COMMA, offset
    if text[offset] in "}]" and before.endswith(","):
        return _TRAILING_COMMA, len(before) - 1
    for pattern, mistake in _BY_TEXT.items():
        if re.compile(pattern).match(text, offset):
            return mistake, offset
    for start, pattern, mistake in _BY_MESSAGE:
        if message.startswith(start) and re.compile(pattern).match(text, offset):
            return mistake, offset
    return _OTHER, offset


def without(mistake: Mistake, text: str) -> str:
    """The text with all mistakes of this kind blanked, so that nothing else moves."""
    return re.sub(
        rf'({mistake.removable})|{STRING}|"[\s\S]*|{_COMMENT}',
        lambda match: re.sub(".", " ", match[1]) if match[1] else match[0],
        text,
    )
