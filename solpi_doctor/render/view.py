"""The layout-free body of a report, which text and Markdown both draw."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Section:
    """Rows of aligned cells under a title. Cells are plain text: the renderer makes them safe.

    The last cell of a row is wrapped to the terminal, unless `verbatim`.
    """

    title: str
    rows: Sequence[Sequence[str]]
    headers: Sequence[str] = ()
    verbatim: bool = False


@dataclass(frozen=True)
class View:
    """`headline` follows the verdict. A listing passes no judgement, so it shows no verdict."""

    headline: str
    sections: Sequence[Section] = ()
    listing: bool = False
