"""The report of `search`."""

from typing import Literal

from solpi_doctor.report.base import Report
from solpi_doctor.system.model import Frozen


class Hit(Frozen):
    """`source` is a message's role, an entry's type, `observation` or `reducer`.

    For an object, `path` is its file, and `entry` and `line` are those of the entry that made it.
    """

    session: str
    source: str
    path: str
    entry: str | None
    line: int | None
    time: str | None
    object: str | None
    excerpt: str


class SearchReport(Report):
    """`truncated` is true when there are more hits than `--limit`."""

    command: Literal["search"] = "search"
    sessions_searched: int = 0
    truncated: bool = False
    hits: tuple[Hit, ...] = ()
