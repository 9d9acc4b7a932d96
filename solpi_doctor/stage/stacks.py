"""An error's class and line, from its stack. The stack begins with the error's own text."""

import os
import re
from collections.abc import Collection
from urllib.parse import unquote

from solpi_doctor.pi.foreign_text.vocabulary import is_class_or_code
from solpi_doctor.pi.settings import Place

_FRAME = re.compile(r"(?m)^\s+at (?:async )?(?:.*? \()?(file://)?(.+?):(\d+):\d+\)?$")


def class_in(stack: str) -> str:
    """As a lead for the message. A plain `Error` says nothing."""
    name = stack.partition(":")[0]
    return f"{name}: " if name.endswith("Error") and is_class_or_code(name) else ""


def place_in(stack: str, files: Collection[str]) -> Place | None:
    """The innermost frame in one of these files. Pi's loader keeps lines, but not columns."""
    for scheme, file, line in _FRAME.findall(stack):
        path = os.path.normpath(unquote(file) if scheme else file)
        if path in files:
            return Place(path=path, line=int(line))
    return None
