"""Showing other people's text without letting it act."""

import re
import shlex
import sys

# Controls, line separators, direction overrides, lone surrogates and XML's two non-characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]"
)


def printable(text: str) -> str:
    """One line, with every character that could steer a terminal written as an escape."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def shell_word(text: str) -> str:
    """One word of a command to paste on this system."""
    return powershell_word(text) if sys.platform == "win32" else posix_word(text)


def powershell_word(text: str) -> str:
    """One printable word. PowerShell 5.1 gives a program `~` as it is, so that becomes $HOME."""
    if re.fullmatch(r"--?[A-Za-z][\w-]*|(?!\.?\d)[\w./\\][\w./\\:@+-]*", text, re.ASCII):
        return text
    is_in_home = text.startswith(("~/", "~\\"))
    # Curly quotes end a string as straight ones do.
    if not is_in_home and not _UNPRINTABLE.search(text):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
    escaped = re.sub('[`$"\u201c-\u201e]', r"`\g<0>", text)
    escaped = _UNPRINTABLE.sub(lambda match: f"$([char]{ord(match[0])})", escaped)
    return f'"$HOME{escaped[1:]}"' if is_in_home else f'"{escaped}"'


def posix_word(text: str) -> str:
    """One printable shell word. A leading `~/` stays outside the quotes, so that it expands."""
    if text.startswith("~/"):
        return "~/" + posix_word(text[2:])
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
