"""What an extension lacked on the stage that it has for real. That is never its fault."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from solpi_doctor.stage.credentials import DUMMY
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.journal import Entry, Journal

_WRITING = "the right to write outside it"
_REFUSED = {
    "write": _WRITING,
    "connection": "a network",
    "program": "the right to run other programs",
    "signal": "the right to signal other processes",
}
_REFUSAL = re.compile(r"EACCES|EPERM|[Pp]ermission denied")
_NETWORK_ERROR = re.compile(
    r"fetch failed|ENOTFOUND|EAI_AGAIN|resolve host|\bconnect E[A-Z]{3,}|\bconnect(?:\(\))?: "
    r"|(?:could(?: not|n't)|cannot|can't|failed to|unable to) connect\b",
    re.IGNORECASE,
)


def lack_of(entry: Entry) -> str:
    """What a journal entry of one of `LACKS` says that the stage lacks.

    It is fit for a report as it is, so it leaves out a path that the extension made up.
    """
    if entry["type"] == "lacked":
        return str(entry["what"])
    if entry["type"] == "withheld":
        return str(entry["real"])
    return _REFUSED[entry["kind"]]


LACKS = ("blocked", "withheld", "lacked")


def lack_in_handler(journal: Journal, path: str, mark: int | None) -> str | None:
    """With no mark: while the extension loaded."""
    for entry in journal.of_type(*LACKS):
        if entry.get("mark") == mark and entry.get("path") == path:
            return lack_of(entry)
    return None


@dataclass(frozen=True)
class StageLacks:
    stage: Stage
    journal: Journal
    environment: dict[str, str]

    def behind(self, text: str, path: str | None = None, event: str | None = None) -> str | None:
        """The lack that explains this error of an extension's, or of Pi's."""
        return next(self._lacks_behind(text, path, event), None)

    def _lacks_behind(self, text: str, path: str | None, event: str | None) -> Iterator[str]:
        if "lets no request reach a real model" in text:
            yield "a real model"
        if re.search(r"ENOSPC: no space|EDQUOT", text) and str(self.stage.root) in text:
            yield "free space"
        marks: list[int | None] = [] if event else [None]
        for left in self.journal.of_type("leave"):
            if (left["path"], left["event"], left.get("error")) == (path, event, text):
                marks.append(left["id"])
        # A module that cannot be found or parsed fails for real too, whatever went before.
        if path and not re.search(r"Cannot find (module|package)|ParseError", text):
            yield from filter(None, (lack_in_handler(self.journal, path, mark) for mark in marks))
        yield from self._refused(text)
        yield from self._missing_files(text)
        for name in re.findall(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b", text):
            if os.environ.get(name) and self.environment.get(name, DUMMY) == DUMMY:
                yield f"the value of ${name}"

    def _refused(self, text: str) -> Iterator[str]:
        """Also what a child process was refused, which the probe does not see."""
        if not self.stage.rules.is_wanted:
            return
        for entry in self.journal.of_type("blocked"):
            # A program's failure to start may come to light after the handler has returned.
            if entry["kind"] == "program" and f"{entry['what']} ENOENT" in text:
                yield lack_of(entry)
        if _NETWORK_ERROR.search(text):
            yield "a network"
        named = filter(os.path.isfile, re.findall(r"/[^\s'\":,]+", text))
        is_real = any(not os.access(path, os.R_OK) for path in named) or "spawn" in text
        if _REFUSAL.search(text) and not is_real:
            yield _WRITING

    def _missing_files(self, text: str) -> Iterator[str]:
        stage = self.stage
        for path in re.findall(re.escape(str(stage.root)) + r"[^\s'\":,]*", text):
            for needed in (path, os.path.dirname(path)):
                if not os.path.exists(needed) and os.path.exists(real := stage.unstaged(needed)):
                    yield real
        if re.search(r"ENOENT|[Nn]o such file", text):
            for name in re.findall(r"'([^'/\0][^'\0]{0,200})'", text):
                if os.path.exists(real := os.path.join(stage.real.project, name)):
                    yield real
        project = Path(stage.real.project)
        in_repository = any(os.path.exists(up / ".git") for up in (project, *project.parents))
        if in_repository and "not a git repo" in text:
            yield "the git repository"
