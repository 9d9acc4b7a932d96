"""Reading a small JSON file as Node does, and saying what is wrong with it and where."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.system.files import read_small
from solpi_doctor.system.json.locator import Outline, line_and_column, outline
from solpi_doctor.system.json.mistakes import Mistake, find_mistake, without, wrong_encoding
from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.limits import SMALL_FILE_BYTES, TooLargeError
from solpi_doctor.system.model import Frozen


class JsonProblem(Frozen):
    """`cause` is a clause ("it has a comment"), `remedy` a sentence. Neither quotes the file."""

    kind: Literal["unreadable", "too_large", "invalid"]
    cause: str
    remedy: str = ""
    line: int | None = None
    column: int | None = None


@dataclass(frozen=True, kw_only=True)
class JsonFile:
    """A file that does not exist, or is a dangling link, has no problem and no value."""

    exists: bool = True
    text: str = ""
    value: Any = None
    problem: JsonProblem | None = None
    mistake: Mistake | None = None

    @cached_property
    def outline(self) -> Outline | None:
        return outline(self.text) if self.exists and not self.problem else None

    def position(self, *key_path: str | int, of_value: bool = False) -> tuple[int, int] | None:
        """The line and column of a key or an array item, or of the key's value."""
        member = self.outline.find(*key_path) if self.outline else None
        if member is None:
            return None
        return line_and_column(self.text, member.value_start if of_value else member.start)

    def problem_at(
        self, key_path: Sequence[str | int], cause: str, remedy: str = "", *, of_value: bool = False
    ) -> JsonProblem:
        """A fault in a file that parses, placed at the key or at its value."""
        line, column = self.position(*key_path, of_value=of_value) or (None, None)
        return JsonProblem(kind="invalid", cause=cause, remedy=remedy, line=line, column=column)

    def mended(self) -> "JsonFile | None":
        """The file without its BOM, comments or the like, to see what else is wrong."""
        if not self.mistake or not self.mistake.removable:
            return None
        text = without(self.mistake, self.text)
        return _parsed(text) if text != self.text else None


def read_json_file(
    path: str | Path, *, allow_bom: bool = False, limit: int = SMALL_FILE_BYTES
) -> JsonFile:
    """Never raises: whatever stands in the way is the result's `problem`."""
    if not os.path.exists(path):
        return JsonFile(exists=False)
    try:
        data = read_small(path, limit)
    except OSError as error:
        cause = (error.strerror or "input or output error").lower()
        remedy = "Make it a regular file that you can read."
        return JsonFile(problem=JsonProblem(kind="unreadable", cause=cause, remedy=remedy))
    except TooLargeError as error:
        return _too_large(error)
    return parse_json_file(data, allow_bom=allow_bom)


def parse_json_file(data: bytes, *, allow_bom: bool = False) -> JsonFile:
    file = _parsed(data.decode("utf-8-sig" if allow_bom else "utf-8", "replace"))
    if file.problem and (mistake := wrong_encoding(data)):
        return _invalid(file.text, mistake, 0)
    return file


def _parsed(text: str) -> JsonFile:
    try:
        return JsonFile(text=text, value=parse_json(text))
    except TooLargeError as error:
        return _too_large(error)
    except ValueError as error:
        return _invalid(text, *find_mistake(text, error))


def _too_large(error: TooLargeError) -> JsonFile:
    return JsonFile(problem=JsonProblem(kind="too_large", cause=f"it is {error}"))


def _invalid(text: str, mistake: Mistake, offset: int) -> JsonFile:
    line, column = line_and_column(text, offset)
    problem = JsonProblem(
        kind="invalid", cause=mistake.cause, remedy=mistake.remedy, line=line, column=column
    )
    return JsonFile(text=text, problem=problem, mistake=mistake)
