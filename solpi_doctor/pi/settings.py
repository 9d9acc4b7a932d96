"""One of Pi's settings.json files, and whether Pi can use it."""

import copy
import os
from dataclasses import dataclass
from typing import Any, Literal, get_args

from solpi_doctor.pi.setting_shapes import Harm, WrongShape, wrong_shapes
from solpi_doctor.pi.versions import ACCEPTS_BOM, at_least
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.json.file import JsonFile, JsonProblem
from solpi_doctor.system.model import Frozen

_MOST_SHAPES = 20


class Place(Frozen):
    path: str
    line: int | None = None
    column: int | None = None


class BrokenFile(Frozen):
    path: str
    problem: JsonProblem
    # What Pi does with a settings file: takes it as empty, or suffers from its worst value.
    effect: Literal["empty"] | Harm = "empty"
    # The worst first.
    shapes: tuple[WrongShape, ...] = ()


@dataclass(frozen=True)
class SettingsFile:
    """The whole file, secrets included, so it never becomes a fact."""

    path: str
    values: dict[str, Any]
    source: JsonFile
    broken: BrokenFile | None = None
    pi_version: str | None = None

    def place(self, *keys: str | int) -> Place:
        line, column = (self.source.text and self.source.position(*keys)) or (None, None)
        return Place(path=self.path, line=line, column=column)


def read_pi_file(path: str, pi_version: str | None, drafts: Drafts = AS_ON_DISK) -> JsonFile:
    return drafts.json(path, allow_bom=at_least(pi_version, ACCEPTS_BOM))


def read_settings(
    path: str, pi_version: str | None, drafts: Drafts = AS_ON_DISK, *, is_project: bool = False
) -> SettingsFile:
    file = read_pi_file(path, pi_version, drafts)
    values: dict[str, Any] = {}
    if isinstance(file.value, dict):
        shapes = list(wrong_shapes(file.value, pi_version, is_project=is_project))
        broken = _of_wrong_shapes(path, file, shapes) or _unlockable(path)
        if not broken or broken.effect not in ("empty", "crash"):
            values = _staged_values(file, shapes)
    elif not file.exists or is_empty(file):
        broken = _shut_out(path)
    else:
        problem = file.problem or JsonProblem(kind="invalid", cause="it is not a JSON object")
        broken = BrokenFile(path=path, problem=problem)
    return SettingsFile(path, values, file, broken, pi_version)


def is_empty(file: JsonFile) -> bool:
    return file.text == "" and file.problem is not None and file.problem.kind == "invalid"


def _of_wrong_shapes(path: str, file: JsonFile, shapes: list[WrongShape]) -> BrokenFile | None:
    if not shapes:
        return None
    worst = min(shapes, key=lambda shape: get_args(Harm).index(shape.harm))
    remedy = f"Make it {worst.wanted}, or delete it."
    problem = file.problem_at(worst.keys, f"{worst.name} has the wrong type", remedy)
    listed = (worst, *(shape for shape in shapes if shape is not worst))[:_MOST_SHAPES]
    return BrokenFile(path=path, problem=problem, effect=worst.harm, shapes=listed)


def _staged_values(file: JsonFile, shapes: list[WrongShape]) -> dict[str, Any]:
    """A value that has a finding of its own must not fail the stage too, and earn a second."""
    values: dict[str, Any] = copy.deepcopy(file.value)
    for shape in shapes:
        if shape.harm != "misread":
            parent: Any = values
            for key in shape.keys[:-1]:
                parent = parent[key]
            del parent[shape.keys[-1]]
    return values


def _shut_out(path: str) -> BrokenFile | None:
    """A file behind a folder that is closed to the user only seems to be absent."""
    try:
        os.stat(path)
    except PermissionError:
        cause, remedy = "you may not enter its folder", "Check that folder's owner and mode."
        problem = JsonProblem(kind="unreadable", cause=cause, remedy=remedy)
        return BrokenFile(path=path, problem=problem)
    except OSError:
        pass
    return None


def _unlockable(path: str) -> BrokenFile | None:
    folder = os.path.dirname(path)
    if os.access(folder, os.W_OK) or not os.path.exists(folder):
        return None
    problem = JsonProblem(
        kind="unreadable",
        cause="its folder is read-only, and Pi puts a lock there first",
        remedy="Make the folder writable. The file itself can stay read-only.",
    )
    return BrokenFile(path=path, problem=problem)
