"""Showing other people's text without letting it act."""

import re
import shlex

# Controls, line separators, direction overrides, lone surrogates and XML's two non-characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """One line, with every character that could steer a terminal written as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shell_word(text: str) -> str:
    """One printable shell word. A leading `~/` stays outside the quotes, so that it expands."""
    if text.startswith("~/"):
        return "~/" + shell_word(text[2:])
    if not _UNPRINTABLE.search(text):
        return shlex.quote(text)
    return "$'" + "".join(map(_escaped_for_shell, text)) + "'"


def _escaped_for_shell(char: str) -> str:
    if char not in "'\\" and not _UNPRINTABLE.match(char):
        return char
    # This range stands for the bytes of a file name that are not UTF-8.
    errors = "surrogateescape" if "\udc80" <= char <= "\udcff" else "surrogatepass"
    return "".join(f"\\x{byte:02x}" for byte in char.encode("utf-8", errors))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 3] + "..."
