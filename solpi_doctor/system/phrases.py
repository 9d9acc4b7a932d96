"""Several words as one phrase."""

from collections.abc import Sequence


def listed(words: Sequence[str]) -> str:
    """As in: a, b and c."""
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"
