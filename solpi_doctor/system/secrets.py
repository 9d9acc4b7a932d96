"""Removing credentials from the text that must be shown, while keeping the words that diagnose."""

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
    r"((?<![\w/.-])git:)(?!git@)[^/\s]{1,300}(?=@)",
    r"""((?:://|(?<![\w/.-])git:)[^\s?]{1,500}\?)[^\s"'#]+""",
    # From a URL that it cannot parse Pi makes a path.
    r"""([/\\](?:(?:https?|ssh):[/\\]|git:))(?![/\\])[^\s"']+""",
    # The address of a download names no repository.
    r"""((?:(?<!file)://|(?<![\w/.-])git:)[^/\s"']{1,300}/)(?!/)"""
    r"""(?=[^\s"'?]{1,2000}\.(?:tgz|tar|zip)(?![\w-]))[^\s"']+""",
    r"""(\bnpm:(?:[^\s:]{1,220}@)?https?://[^/\s"']{1,300}/)[^\s"']+""",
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
_MESSAGE_PATTERNS = (
    # A webhook's path is its key.
    r"""((?<!file)://[^/\s"']{1,300}/)[^\s"']*[^\s"'.,:;)]""",
    # Node quotes the text around a mistake, cut at any character.
    r"""(Unexpected token )'.{1,2}', (?s:.{1,200}?)(?= is not valid JSON)""",
)

_PATH = re.compile(r"""(?:file://|(?<![\w:/\\.~\]-]))((?:~|\.\.?|[A-Za-z]:)?[/\\][^\s"',:)]*)""")
_LONG_TOKEN = re.compile(r"[A-Za-z0-9+_-]{20,}=*")
# Commits, SHA-256, SoL-Pi's objects, and the last part of a UUID.
_HASH = re.compile(
    r"obs_[0-9a-f]{24}|(?<![^\W_])(?:[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{12})(?![^\W_])"
)
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LONGEST_WORD = 23
_LONGEST_PATH = 4096


def is_secret_name(name: str) -> bool:
    """Whether a variable or a JSON key of this name is likely to hold a credential."""
    return re.search(rf"(?i){_SECRET_WORD}|(?:^|_)(?:pat|pass|dsn)$", name) is not None


@cache
def secret_variables() -> tuple[str, ...]:
    values = (value for name, value in os.environ.items() if is_secret_name(name))
    return tuple(value for value in values if not os.path.isabs(value))


def scrub(text: str, known: Iterable[str] = ()) -> str:
    """For a name, a path or a package's source, which keeps its repository."""
    paths = text if _PATH.match(text) else " ".join(_PATH.findall(text))
    return _without_tokens(_without_credentials(text, known), paths)


def scrub_message(
    text: str, known: Iterable[str] = (), quotable: Iterable[str] = (), names: Iterable[str] = ()
) -> str:
    """For another program's words. A URL keeps its host alone.

    `known` secrets always go. So do the `quotable` strings, which the program may have read,
    unless one is a part of `names` or of a path that exists.
    """
    public = "\n".join((*names, *map(_existing_part, _PATH.findall(text))))
    quoted = (string for string in quotable if string in text and string not in public)
    text = _without_credentials(text, (*known, *quoted))
    return _without_tokens(_redacted(text, _MESSAGE_PATTERNS), public)


def _without_credentials(text: str, known: Iterable[str]) -> str:
    """Those that are known, the environment's, and whatever has the shape or label of one."""
    unmistakable = (value for value in secret_variables() if len(value) >= _SHORTEST_VARIABLE)
    found = {secret for secret in (*known, *unmistakable) if secret and secret in text}
    if found:
        longest_first = sorted(found, key=len, reverse=True)
        text = re.sub("|".join(map(re.escape, longest_first)), REDACTED, text)
    return _redacted(text, _PATTERNS)


def _redacted(text: str, patterns: Iterable[str]) -> str:
    for pattern in patterns:
        text = re.sub(pattern, rf"\1{REDACTED}", text)
    return text


def _without_tokens(text: str, public: str) -> str:
    def shown(token: re.Match[str]) -> str:
        return REDACTED if _is_opaque(token[0]) and token[0] not in public else token[0]

    return _LONG_TOKEN.sub(shown, text)


def _is_opaque(token: str) -> bool:
    """Names are made of words. Random text changes case, or to digits, every few characters."""
    for run in re.findall(r"[A-Za-z0-9]{12,}", _HASH.sub("", token)):
        parts = _WORD_OR_NUMBER.findall(run)
        numbers = sum(map(str.isdigit, parts))
        if len(run) < 3 * len(parts) or numbers > 2 or max(map(len, parts)) > _LONGEST_WORD:
            return True
    return False


def _existing_part(path: str) -> str:
    path = os.path.expanduser(path[:_LONGEST_PATH])
    while path != os.path.dirname(path) and not os.path.lexists(path):
        path = os.path.dirname(path)
    return path
