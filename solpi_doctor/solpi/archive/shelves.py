"""Listing the objects and sidecars in folders, without following links."""

import re
from dataclasses import dataclass, field

from solpi_doctor.solpi.archive.facts import Problem, problem_of
from solpi_doctor.solpi.storage import OBJECT_ID, Place
from solpi_doctor.system.nofollow import Folder

ARCHIVE_FILE = re.compile(rf"({OBJECT_ID.pattern})(?:(\.txt)|(?is:.*\.json))")


@dataclass(slots=True)
class Shelf:
    """What one folder holds. `inside` names its folders and links."""

    objects: set[str] = field(default_factory=set)
    sidecars: dict[str, list[str]] = field(default_factory=dict)
    inside: list[str] = field(default_factory=list)


def shelf_of(folder: Folder) -> Shelf:
    shelf = Shelf()
    for entry in folder.entries():
        named = ARCHIVE_FILE.fullmatch(entry.name)
        if named and named[2]:
            shelf.objects.add(named[1])
        elif named:
            shelf.sidecars.setdefault(named[1], []).append(entry.name)
        elif entry.is_symlink() or entry.is_dir(follow_symlinks=False):
            shelf.inside.append(entry.name)
    return shelf


def list_shelves(root: Place, *, deep: bool) -> tuple[dict[Place, Shelf], list[Problem]]:
    """The folders that could be listed, and why others could not. An absent one is no problem."""
    shelves, obstacles, waiting = {}, [], [root]
    while waiting:
        place = waiting.pop()
        try:
            with place.open_folder() as folder:
                shelves[place] = shelf_of(folder)
        except FileNotFoundError:
            continue
        except OSError as error:
            obstacles.append(problem_of(error, place.path))
            continue
        waiting += map(place.below, shelves[place].inside if deep else ())
    return shelves, obstacles
