"""Listing the objects and sidecars in folders, without following links."""

import re
from dataclasses import dataclass, field

from solpi_doctor.solpi.archive.facts import Problem, problem_of
from solpi_doctor.solpi.storage import OBJECT_ID, StorePath
from solpi_doctor.system.nofollow import Folder

ARCHIVE_FILE = re.compile(rf"({OBJECT_ID.pattern})(?:(\.txt)|(?is:.*\.json))")


@dataclass(slots=True)
class Listing:
    """What one folder holds. `inside` names its folders and links."""

    objects: set[str] = field(default_factory=set)
    sidecars: dict[str, list[str]] = field(default_factory=dict)
    inside: list[str] = field(default_factory=list)


def listing_of(folder: Folder) -> Listing:
    listing = Listing()
    for entry in folder.entries():
        named = ARCHIVE_FILE.fullmatch(entry.name)
        if named and named[2]:
            listing.objects.add(named[1])
        elif named:
            listing.sidecars.setdefault(named[1], []).append(entry.name)
        elif entry.is_symlink() or entry.is_dir(follow_symlinks=False):
            listing.inside.append(entry.name)
    return listing


def list_folders(root: StorePath, *, deep: bool) -> tuple[dict[StorePath, Listing], list[Problem]]:
    """The folders that could be listed, and why others could not. An absent one is no problem."""
    listings, obstacles, waiting = {}, [], [root]
    while waiting:
        folder_path = waiting.pop()
        try:
            with folder_path.open_folder() as folder:
                listings[folder_path] = listing_of(folder)
        except FileNotFoundError:
            continue
        except OSError as error:
            obstacles.append(problem_of(error, folder_path.path))
            continue
        waiting += map(folder_path.below, listings[folder_path].inside if deep else ())
    return listings, obstacles
