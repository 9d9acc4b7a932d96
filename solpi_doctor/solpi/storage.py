"""Where SoL-Pi keeps a session's objects and ledger."""

import os
import re
from typing import BinaryIO, Literal, NamedTuple

from solpi_doctor.system.nofollow import Folder, open_below, open_folder

Kind = Literal["observation", "reducer"]

STORE = "sol-pi"
OBSERVATION_PACK = "observation-pack"
REDUCER = "evidence-preserving-reducer"
LEDGER = (OBSERVATION_PACK, "ledger.jsonl")

OBSERVATION_ID = re.compile(r"obs_[0-9a-f]{24}")
SHA256 = re.compile(r"[0-9a-f]{64}")
OBJECT_ID = re.compile(f"{OBSERVATION_ID.pattern}|{SHA256.pattern}")
SESSION_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")


class StorePath(NamedTuple):
    """A file or folder, as the names that lead to it from a folder whose path may hold links."""

    trusted: str
    names: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        return os.path.join(self.trusted, *self.names)

    def below(self, *names: str) -> "StorePath":
        return StorePath(self.trusted, self.names + names)

    def open(self) -> BinaryIO:
        return open_below(self.trusted, *self.names)

    def open_folder(self) -> Folder:
        return open_folder(self.trusted, *self.names)


def session_root(log_path: str, session_id: str) -> StorePath | None:
    """The root beside a log. None for an id under which SoL-Pi refuses to store anything."""
    if not SESSION_ID.fullmatch(session_id):
        return None
    root = StorePath(os.path.dirname(os.path.abspath(log_path)), (STORE, session_id))
    if os.path.islink(log_path) and not os.path.lexists(root.path):
        return root._replace(trusted=os.path.dirname(os.path.realpath(log_path)))
    return root


def kind_of(object_id: str) -> Kind:
    return "observation" if object_id.startswith("obs_") else "reducer"


def object_names(object_id: str) -> tuple[str, ...]:
    """The way from a session's root to an object."""
    if kind_of(object_id) == "observation":
        return OBSERVATION_PACK, "objects", f"{object_id}.txt"
    return REDUCER, "objects", object_id[:2], f"{object_id}.txt"


def session_in_path(recorded_path: object) -> str | None:
    """Whose reducer archive a path in a log names. The path itself is never opened."""
    parts = re.split(r"[/\\]", recorded_path) if isinstance(recorded_path, str) else []
    if len(parts) < 6 or (parts[-6], parts[-4]) != (STORE, REDUCER):
        return None
    return parts[-5] if SESSION_ID.fullmatch(parts[-5]) else None
