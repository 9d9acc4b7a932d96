"""What an extension went without. A failure that follows may be the doctor's doing.

Each answer is a noun that is fit for a report, so it holds no name that the extension made up.
"""

import os
import re
from collections.abc import Iterable, Mapping, Sequence

from solpi_doctor.stage.credentials import DUMMY
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.journal import Entry, Journal

_SEEN = ("blocked", "withheld", "lacked")
# Code ran whose refusals the probe cannot see: a program, a native addon or a worker thread.
_UNSEEN = "unseen"
_REFUSED = {
    "write": "the right to write outside the stage",
    "connection": "a network",
    "program": "the right to run other programs",
    "signal": "the right to signal other processes",
}


def lack_in_handler(journal: Journal, path: str, mark: int | None) -> str | None:
    """Only what was seen to be refused."""
    refusals = journal.of_type(*_SEEN)
    return _first(entry for entry in refusals if (entry["path"], entry.get("mark")) == (path, mark))


def lack_before(entries: Sequence[Entry], path: str, mark: int | None) -> str | None:
    """For a failure in the handler that has this mark. Other handlers' programs do not count."""
    return _first(
        entry
        for entry in _doubts(entries)
        if entry["path"] == path and (entry.get("mark") == mark or not _is_program(entry))
    )


def lack_in_control(entries: Sequence[Entry], path: str | None, said: str) -> str | None:
    """What has no known owner counts. So does, with no culprit, what Pi's last words name."""

    def counts(entry: Entry) -> bool:
        if not entry["path"]:
            return True
        if path:
            return os.path.realpath(str(entry["path"])) == path
        return bool(entry["type"] == "blocked" and entry["what"] in said)

    return _first(filter(counts, _doubts(entries)))


def lack_named_in(error: str, stage: Stage, environment: Mapping[str, str]) -> str | None:
    """A file or a variable that the user has and the stage has not. No hook sees these read."""
    for path in re.findall(re.escape(str(stage.root)) + r"[^\s'\":,]*", error):
        for needed in (path, os.path.dirname(path)):
            if not os.path.exists(needed) and os.path.exists(real := stage.unstaged(needed)):
                return real
    for name in re.findall(r"\b[A-Z][A-Z\d]*_[A-Z\d_]+\b", error):
        if os.environ.get(name) and DUMMY in environment.get(name, DUMMY):
            return f"the value of ${name}"
    return None


def _doubts(entries: Sequence[Entry]) -> Iterable[Entry]:
    return (entry for entry in entries if entry["type"] in (*_SEEN, _UNSEEN))


def _is_program(entry: Entry) -> bool:
    return bool(entry["type"] == _UNSEEN and entry["what"] == "program")


def _first(entries: Iterable[Entry]) -> str | None:
    entry = min(entries, key=lambda entry: entry["type"] == _UNSEEN, default=None)
    if entry is None:
        return None
    if entry["type"] == _UNSEEN:
        return f"whatever its {entry['what']} may have been refused"
    if entry["type"] == "blocked":
        return _REFUSED[entry["kind"]]
    return str(entry["real" if entry["type"] == "withheld" else "what"])
