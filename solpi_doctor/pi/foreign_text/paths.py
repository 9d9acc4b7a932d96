"""Finding how much of a path in a text exists, when a folder's name may hold a space."""

import os
import re

_ROOT = re.compile(r"(?:~|[A-Za-z]:)?[/\\](?![/\\])")
_NAME = re.compile(r"[^/\\\n]{1,255}")
_NAME_END = re.compile(r"""[\s"'`,;:)\]>]|\.(?!\S)|$""")


def end_of_existing(text: str, start: int) -> int:
    """Where the existing part of the absolute path at `start` ends. At `start` if there is none.

    A path that starts with two separators is never looked up: on Windows that is a connection.
    """
    root = _ROOT.match(text, start)
    end, position = start, root.end() if root else len(text)
    while name := _NAME.match(text, position):
        ends = [position + stop.start() for stop in _NAME_END.finditer(name[0]) if stop.start()]
        found = next((stop for stop in reversed(ends) if _exists(text[start:stop])), None)
        if found is None:
            break
        end, position = found, found + 1
        if text[found:position] not in ("/", "\\"):
            break
    return end


def _exists(path: str) -> bool:
    return os.path.lexists(os.path.expanduser(path))
