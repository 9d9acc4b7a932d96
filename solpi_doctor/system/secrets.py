"""Keeping credentials out of a name, such as a model's or a package's source.

A name has to be shown, so it cannot pass an allow-list as other programs' words do.
"""

import hashlib
import os
import re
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
    rf"(?i)((?:{_SECRET_WORD}|[?&]sig(?:nature)?)\s*+=\s*+)(?!\[red){_QUOTED_OR_BARE}",
    rf"(?i)((?<!-)--[\w-]{{0,30}}(?:{_SECRET_WORD})\s+)(?!-){_QUOTED_OR_BARE}",
    r"()\b(?:[spr]k|gh[pousr]|github_pat|glpat|xox[abeprs]|npm|hf|gsk|xai|nvapi)[-_]"
    r"(?![a-z_]+\b)[\w-]{12,}",
    r"()\bsk-[\w-]{8,}",
    r"()\b(?:A[KS]IA[0-9A-Z]{16}|AIza[\w-]{30,})",
    r"()(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*",
)

_PATH = re.compile(r"""(?:file://|(?<![\w:/\\.~\]-]))((?:~|\.\.?|[A-Za-z]:)?[/\\][^\s"',:)]*)""")
_LONG_TOKEN = re.compile(r"[A-Za-z0-9+_-]{20,}=*")
# Commits, SHA-256, SoL-Pi's objects, and the last part of a UUID.
_HASH = re.compile(
    r"obs_[0-9a-f]{24}|(?<![^\W_])(?:[0-9a-f]{64}|[0-9a-f]{40}|[0-9a-f]{12})(?![^\W_])"
)
_WORD_OR_NUMBER = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_LONGEST_WORD = 23


def is_secret_name(name: str) -> bool:
    """Whether a variable or a JSON key of this name is likely to hold a credential."""
    return re.search(rf"(?i){_SECRET_WORD}|(?:^|_)(?:pat|pass|dsn)$", name) is not None


def scrub(text: str) -> str:
    """For a name, a path or a package's source, which keeps its repository."""
    paths = text if _PATH.match(text) else " ".join(_PATH.findall(text))

    def shown(token: re.Match[str]) -> str:
        return REDACTED if _is_opaque(token[0]) and token[0] not in paths else token[0]

    for value in _credential_variables():
        text = text.replace(value, REDACTED)
    for pattern in _PATTERNS:
        text = re.sub(pattern, rf"\1{REDACTED}", text)
    return _LONG_TOKEN.sub(shown, text)


def shown_source(spelled: str) -> str:
    """A package's source with no secret, yet unlike any other package's.

    Where its path is hidden, a short digest stands for that. The login and the query are left
    out of it, since a digest would help to guess a weak password.
    """
    shown = scrub(spelled)
    if shown == spelled:
        return shown
    login = spelled.rfind("@", 0, max(spelled.rfind("/"), 0))
    path = re.search(r"(?<=[^/:@])/[^:@?]+", spelled[login + 1 :].partition("?")[0])
    if not path or path[0] in shown:
        return shown
    digest = hashlib.sha256(path[0].encode(errors="replace")).hexdigest()[:4]
    before, redacted, after = shown.rpartition(REDACTED)
    return f"{before}{redacted}-{digest}{after}"


@cache
def _credential_variables() -> list[str]:
    values = (value for name, value in os.environ.items() if is_secret_name(name))
    long = (value for value in values if len(value) >= _SHORTEST_VARIABLE)
    return sorted((value for value in long if not os.path.isabs(value)), key=len, reverse=True)


def _is_opaque(token: str) -> bool:
    """Names are made of words. Random text changes case, or to digits, every few characters."""
    for run in re.findall(r"[A-Za-z0-9]{12,}", _HASH.sub("", token)):
        parts = _WORD_OR_NUMBER.findall(run)
        numbers = sum(map(str.isdigit, parts))
        if len(run) < 3 * len(parts) or numbers > 2 or max(map(len, parts)) > _LONGEST_WORD:
            return True
    return False
