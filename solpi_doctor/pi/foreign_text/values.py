"""The places in a text where a value stands. What is there is no prose, even if it is a word."""

import re

from solpi_doctor.system.secrets import REDACTED

_QUOTED = r"""\\?"(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|`[^`\n]*+`?"""
_VALUE = rf"(?:{_QUOTED}|\S)++"
# A sentence goes on with one of these after it has named a flag or a label.
_PROSE = (
    r"(?:a|an|the|and|or|to|for|in|on|of|at|by|with|from|if|is|are|was|has|not|no|must|can|cannot"
    r"|does|may|requires|needs|expects|flag|option|instead|authentication|required|missing|invalid"
    r"|incorrect|wrong|empty|expired|failed|rejected|provided|given|set|too|token|auth)"
    r"[.,:;]?(?!\S)"
)
_PASSWORD = r"(?:pass(?:word|wd|phrase|code)?|pwd|pin|otp|secret)s?"
_LOGIN = (
    r"(?:(?<!config )key|(?<!unexpected )token|credential|auth|authorization|cookie"
    r"|user(?:name)?|login|account)s?"
)
_LABEL_START = r"(?:(?<![A-Za-z])|(?-i:(?<=[a-z])(?=[A-Z])))"
_FLAG_START = r"""(?<![^\s"'`(\[,])"""

# The first group of each is kept, and the rest of the match is the value.
_PLACES = tuple(
    re.compile(pattern)
    for pattern in (
        # Node quotes the text around a mistake in JSON, and the whole of a command that failed.
        r"(Unexpected token )'.{1,2}', (?s:.{1,200}?)(?= is not valid JSON)",
        rf"(Command failed[^:\n]{{0,30}}: (?:\w+={_VALUE} )*+(?:{_QUOTED}|\S++) )(?:.*\\\n)*+.+",
        rf"(?i)({_LABEL_START}(?:{_PASSWORD}|{_LOGIN})\\?[\"']?[ \t]*:?[ \t]*(?<![a-z]))"
        rf"(?<![a-z][\"'])(?=\\?[\"'`][^\s,:}}])(?:{_QUOTED})",
        rf"(?i)({_LABEL_START}(?:{_PASSWORD}|authorization|cookie)[\"']?[ \t]*:\s*+)"
        r"(?!\[redacted\]).+",
        rf"(?i)({_LABEL_START}{_LOGIN}(?: provided)?[\"']?:\s*+)(?!\[redacted\]|{_PROSE}){_VALUE}",
        rf"(?i)(\b(?:{_PASSWORD}|bearer|basic)(?: is| was)?+[ \t]++)(?!{_PROSE}){_VALUE}",
        rf"([\w\]\"'] ?=(?![=>]) ?){_VALUE}",
        rf"({_FLAG_START}-[A-Za-z])(?![a-z]?[\"'`.,)]*(?!\S)){_VALUE}",
        rf"({_FLAG_START}--?[A-Za-z][\w-]*+(?:[ \t]++|[\"'], ?))(?!--|-\w\b|{_PROSE}){_VALUE}",
    )
)


def without_values(text: str) -> str:
    for place in _PLACES:
        text = place.sub(rf"\1{REDACTED}", text)
    return text
