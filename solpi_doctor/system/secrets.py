"""Removing credentials from free text while keeping the words that diagnose."""

import os
import re
from collections.abc import Iterable
from functools import cache

REDACTED = "[redacted]"

# A shorter value may be a user name or a plain word, which would vanish from every path.
_SHORTEST_VARIABLE = 12

_SECRET_WORD = r"key|token|secret|passw(?:or)?d|passphrase|credentials?|auth(?:orization)?|cookie"
_QUOTED_OR_BARE = r"""(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|[^\s"',;&)}]+)"""
_LOGIN_START = r"(://|(?<![\w/.-])git:(?!https?:|ssh:|git:|github:|gitlab:|bitbucket:))"
_USER = r"(?!git@)[^/\s:]{1,100}:"
_HOST = r"(?:localhost|[\d.]{7,15}|[\w.-]{1,100}\.[a-z]{2,20})(?::\d{1,5})?"

# The first group of each pattern is kept; the rest of the match is the secret.
_PATTERNS = (
    r"()-----BEGIN [A-Z ]*PRIVATE KEY-----[\s\S]*?(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)",
    # A password can hold any character, so it ends only where something like a host begins.
    rf"{_LOGIN_START}{_USER}(?!\d+[/\s])(?:\S{{1,200}}?(?=@{_HOST}(?![\w.@-]))"
    rf"|.{{1,200}}?(?=@{_HOST}/))",
    r"(://)(?!git@)[^/\s]+(?=@)",
    r"""(://[^\s?]{1,500}\?)[^\s"'#]+""",
    rf"((?<![\w/.-])git:){_USER}[^/\s]{{1,200}}(?=@)",
    r"(?i)(\b(?:bearer|basic)\s+)(?=[\w.~+/=-]*[\d=_-])[\w.~+/=-]{8,}",
    r"""(?i)(\b(?:authorization|cookie)["']?\s*[:=]\s*["']?)(?!bearer \[|basic \[)[^\n"']+""",
    # "key: name" is how SoL-Pi reports a typo, so a bare `key` needs `=` or quotes.
    rf"""(?i)((?:{_SECRET_WORD})(?<!\skey)(?<!unexpected token)["']?\s*+:\s*+)"""
    rf"(?!bearer \[|basic \[|\[red){_QUOTED_OR_BARE}",
    rf"(?i)((?:{_SECRET_WORD}|[?&]sig(?:nature)?)\s*+=\s*+)(?!\[red){_QUOTED_OR_BARE}",
    rf"(?i)((?<!-)--[\w-]{{0,30}}(?:{_SECRET_WORD})\s+)(?!-){_QUOTED_OR_BARE}",
    r"(?i)(\b(?<!config )(?:key|token|secret|password)s?(?: (?:is|was|provided))?:?\s+['\"]?)"
    r"(?=[\w.+/=-]{0,200}\d)[\w.+/=-]{12,}",
    r"()\b(?:[spr]k|gh[pousr]|github_pat|glpat|xox[abeprs]|npm|hf|gsk|xai|nvapi)[-_]"
    r"(?![a-z_]+\b)[\w-]{12,}",
    r"()\bsk-[\w-]{8,}",
    r"()\b(?:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,})",
    r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
)


def is_secret_name(name: str) -> bool:
    """Whether a variable or a JSON key of this name is likely to hold a credential."""
    return re.search(rf"(?i){_SECRET_WORD}|(?:^|_)(?:pat|pass|dsn)$", name) is not None


@cache
def secret_variables() -> tuple[str, ...]:
    values = (value for name, value in os.environ.items() if is_secret_name(name))
    return tuple(value for value in values if not os.path.isabs(value))


def scrub(text: str, known: Iterable[str] = ()) -> str:
    """Redact `known` secrets, the environment's, and whatever has the shape or label of one."""
    unmistakable = (value for value in secret_variables() if len(value) >= _SHORTEST_VARIABLE)
    for secret in sorted(filter(None, (*known, *unmistakable)), key=len, reverse=True):
        text = text.replace(secret, REDACTED)
    for pattern in _PATTERNS:
        text = re.sub(pattern, rf"\1{REDACTED}", text)
    return text
