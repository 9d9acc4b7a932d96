"""Pi's filters on extension files: `glob`, `!glob`, `+path` and `-path`."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from solpi_doctor.system.files import relative


def is_override(entry: str) -> bool:
    return entry.startswith(("!", "+", "-"))


def is_glob(entry: str) -> bool:
    return "*" in entry or "?" in entry


def is_enabled(file: str, patterns: Sequence[str], base: str) -> bool:
    """Includes, then `!`, then `+`, then `-`, whatever their order in the list."""
    includes = [pattern for pattern in patterns if not is_override(pattern)]
    enabled = not includes or any(matches(file, pattern, base) for pattern in includes)
    for sign in "!+-":
        if any(matches(file, pattern, base) for pattern in patterns if pattern.startswith(sign)):
            enabled = sign == "+"
    return enabled


def last_word(file: str, patterns: Sequence[str], base: str) -> bool | None:
    """For an `autoload: false` entry: the last pattern that names the file decides, if any does."""
    naming = [pattern for pattern in patterns if matches(file, pattern, base)]
    return not naming[-1].startswith(("!", "-")) if naming else None


def matches(file: str, pattern: str, base: str) -> bool:
    target = pattern[1:] if is_override(pattern) else pattern
    target = target.replace(os.sep, "/")
    if target.startswith("~/"):
        target = Path(os.path.expanduser("~")).as_posix().rstrip("/") + target[1:]
    spellings = [Path(relative(file, base)).as_posix(), Path(file).as_posix()]
    if pattern.startswith(("+", "-")):
        return target.removeprefix("./") in spellings
    from wcmatch import glob

    flags = glob.GLOBSTAR | glob.BRACE | glob.EXTGLOB | glob.FORCEUNIX
    names = (*spellings, Path(file).name)
    # A pattern that expands past wcmatch's limit raises an exception that has no public name.
    with suppress(Exception):
        return any(glob.globmatch(name, target, flags=flags) for name in names)
    return False
