"""A short piece of a source line that is safe to put in a report."""

from solpi_doctor.system.secrets import scrub

_WIDTH = 68
_LEAD = 40
# Scrubbed around the place, so that a secret is not parted from the label that gives it away.
_CONTEXT = 4000


def excerpt(text: str, line: int, column: int) -> tuple[str, int]:
    """The line around a place, without credentials, and the place's column in that piece."""
    whole = text.split("\n", line)[line - 1].rstrip("\r").replace("\t", " ")
    before = whole[max(0, column - 1 - _CONTEXT) : column - 1].lstrip(" ")
    shown = scrub(before + whole[column - 1 : column + _CONTEXT]).rstrip(" ")
    index = min(len(scrub(before)), len(shown))
    if len(shown) > _WIDTH and index > _LEAD:
        shown, index = "..." + shown[index - _LEAD + 3 :], _LEAD
    if len(shown) > _WIDTH:
        shown = shown[: _WIDTH - 3] + "..."
    return shown, index + 1
