"""Fitting printable text and rows of cells to a width, without breaking a path."""

import re
from collections.abc import Iterator, Sequence

from solpi_doctor.system.text import printable

_GAP = 2
_INDENT = 2
_DROPPED_INDENT = 6
_LEAST_ROOM = 24

_SHORT_SPAN = r"`[^`]{1,60}`"
_QUOTED_PATH = r"""'~?/[^']*'|"~?/[^"]*\""""
# A folder's name may have spaces: a path runs on while a slash follows within three words.
_SPACED_PATH = r"(?:~|[A-Z]:)?[/\\](?:[^ ]*[/\\])?(?:[^ /\\.,;:]+(?: [\w()&-]+){1,3}[/\\][^ ]*?)+"
_WORD = re.compile(rf"( *)(\(?(?:{_SHORT_SPAN}|{_QUOTED_PATH}|{_SPACED_PATH}(?= |$))[^ ]*|[^ ]+)")
_NUMBER = re.compile(r"[\d,.]*|-|[-+<]?\$?[\d,.]+[kMB%]?")


def width_of(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def wrapped(text: str, width: int, first: str = "", rest: str | None = None) -> list[str]:
    """Lines that start with `first`, then `rest`. A word that is too long overflows, whole."""
    if width_of(first + text) <= width:
        return [(first + text).rstrip()]
    rest = " " * width_of(first) if rest is None else rest
    lines, used = [first], width_of(first)
    for number, (space, word) in enumerate(_WORD.findall(text.rstrip(" "))):
        size = width_of(word)
        if used + len(space) + size > width and (number or len(rest) < used):
            lines[-1] = lines[-1].rstrip()
            lines.append(rest + word)
            used = len(rest) + size
        else:
            lines[-1] += space + word
            used += len(space) + size
    return lines


def caret_offset(excerpt: str, column: int) -> int:
    return width_of(printable(excerpt[: column - 1]))


def table(rows: Sequence[Sequence[str]], width: int, *, verbatim: bool) -> Iterator[list[str]]:
    """The lines of each row. A cell that would push the others off the screen ends its line."""
    columns = [
        [row[index] for row in rows if index < len(row) - 1]
        for index in range(max(map(len, rows)) - 1)
    ]
    widths = [max(map(width_of, column)) for column in columns]
    last = max((width_of(row[-1]) for row in rows if row), default=0)
    if _INDENT + sum(widths) + _GAP * len(widths) + min(last, _LEAST_ROOM) > width:
        widths = [
            max((size for size in map(width_of, column) if size <= width // 2), default=_GAP)
            for column in columns
        ]
    numeric = [_are_numbers(cells[1:]) for cells in columns]
    for row in rows:
        lines, line, offset = [], " " * _INDENT, _INDENT
        for cell, size, right in zip(row[:-1], widths, numeric, strict=False):
            offset += size + _GAP
            padding = " " * (size - width_of(cell))
            if width_of(cell) > size:
                lines.append(line + cell)
                line = " " * offset
            else:
                line += (padding + cell if right else cell + padding) + " " * _GAP
        yield lines + _last_cell(line, row[-1] if row else "", width, verbatim)


def _are_numbers(cells: Sequence[str]) -> bool:
    return all(map(_NUMBER.fullmatch, cells)) and any(cell.strip("-") for cell in cells)


def _last_cell(lead: str, cell: str, width: int, verbatim: bool) -> list[str]:
    if verbatim:
        return [lead + cell if cell else lead.rstrip()]
    room = width - width_of(lead)
    if width_of(cell) <= room or not cell:
        return [(lead + cell).rstrip()]
    longest = max((width_of(word) for _, word in _WORD.findall(cell)), default=0)
    if room < _LEAST_ROOM or room < longest <= width - _DROPPED_INDENT:
        lines = wrapped(cell, width, lead, " " * min(_DROPPED_INDENT, len(lead)))
        return [line for line in lines if line]
    return wrapped(cell, width, lead)
