"""One sol-pi.json: what it sets, what is wrong with it, and what would take effect."""

import json
import math
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from solpi_doctor.solpi.config.forks import OTHER_KEYS, UPSTREAM, Dialect
from solpi_doctor.solpi.config.rules import JS_SPACE, KEYS, RATIO
from solpi_doctor.solpi.config.violations import Violation, schema_violations, violations
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.excerpts import is_harmless, json_excerpt
from solpi_doctor.system.files import absolute
from solpi_doctor.system.json.file import JsonFile
from solpi_doctor.system.json.locator import line_and_column
from solpi_doctor.system.json.repair import can_be_repaired
from solpi_doctor.system.json.text import json_type
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import REDACTED, scrub
from solpi_doctor.system.text import shortened

CONFIG_NAME = "sol-pi.json"
FUSION = "actionFusion"
PACK = "observationPack"
REDUCER = "evidencePreservingReducer"
OCC = "onlineContextCompact"
MECHANISMS = (FUSION, PACK, REDUCER, OCC)
ROUTE_KEYS = (f"{REDUCER}Provider", f"{REDUCER}Model")
DEFAULTS: dict[str, Any] = {name: key.default for name, key in KEYS.items()}

_KNOWN_KEYS = {*KEYS, *OTHER_KEYS}
_MOST_LISTED = 50
_KEPT_CHARACTERS = 1000
_SHOWN_CHARACTERS = 60


class Excerpt(Frozen):
    line: int
    column: int
    excerpt: str | None = None
    excerpt_column: int | None = None


class ConfigProblem(Frozen):
    """Why upstream, or the given schema, rejects the file.

    `found` is the value as JSON, but only a harmless one of a known key.
    """

    kind: Literal["unreadable", "too_large", "syntax", "unknown_key", "version", "value"]
    key: str = ""
    cause: str = ""
    remedy: str = ""
    found: str = ""
    found_type: str = ""
    place: Excerpt | None = None


class DuplicateKey(Frozen):
    key: str
    overridden_line: int
    place: Excerpt


class ConfigFile(Frozen):
    """`values` holds the valid known keys; `unlisted` counts the problems left out of a long list.

    A file that does not exist has the one problem that it is unreadable.
    """

    path: str
    exists: bool
    values: dict[str, bool | int | float | str | None] = Field(default_factory=dict)
    lines: dict[str, int] = Field(default_factory=dict)
    problems: tuple[ConfigProblem, ...] = ()
    unlisted: int = 0
    duplicates: tuple[DuplicateKey, ...] = ()
    # Whether it is plain what its faults of syntax were meant to be.
    is_repairable: bool = False
    by_schema: bool = False

    @property
    def is_refused_by_schema(self) -> bool:
        """And by that alone: SoL-Pi too rejects a fault of syntax."""
        kinds = {problem.kind for problem in self.problems}
        return self.by_schema and bool(kinds) and "syntax" not in kinds


def read_config(
    path: str | Path, schema_path: str | Path | None = None, drafts: Drafts = AS_ON_DISK
) -> ConfigFile:
    """Judge the file by upstream's rules, or by a schema. Raises UsageError for a bad schema."""
    path = absolute(path)
    judge = violations if schema_path is None else schema_violations(absolute(schema_path))
    file, is_meant, path = drafts.json(path), drafts.exists(path), drafts.origin(path)
    if not file.exists:
        absent = ConfigProblem(kind="unreadable", cause="there is no such file")
        return ConfigFile(path=path, exists=is_meant, problems=(absent,))
    text = file.text
    is_repairable = file.problem is not None and can_be_repaired(text)
    file, problems = _past_syntax(file)
    if file.problem:
        return ConfigFile(
            path=path, exists=True, problems=tuple(problems), is_repairable=is_repairable
        )
    found = judge(file.value)
    problems += (_problem(violation, file, text) for violation in found[:_MOST_LISTED])
    faulted = {violation.key_path[0] for violation in found if violation.key_path}
    present = [key for key in KEYS if isinstance(file.value, dict) and key in file.value]
    return ConfigFile(
        path=path,
        exists=True,
        values={
            key: _kept(key, value)
            for key in present
            if key not in faulted and _is_plain(value := file.value[key])
        },
        lines={key: position[0] for key in present if (position := file.position(key))},
        problems=tuple(problems),
        unlisted=len(found[_MOST_LISTED:]),
        duplicates=tuple(islice(_duplicates(file, text), _MOST_LISTED)),
        is_repairable=is_repairable,
        by_schema=schema_path is not None,
    )


def is_accepted(problem: ConfigProblem, dialect: Dialect) -> bool:
    """Whether this SoL-Pi takes what upstream would not."""
    if problem.kind == "unknown_key" and problem.key in dialect.extra_keys:
        return dialect.key_types.get(problem.key, problem.found_type) == problem.found_type
    extra_ratios = map(json.dumps, dialect.extra_ratios)
    return problem.kind == "value" and problem.key == RATIO and problem.found in extra_ratios


def effective_config(file: ConfigFile | None, dialect: Dialect = UPSTREAM) -> dict[str, Any] | None:
    """Upstream's keys as they take effect, or None if the file is rejected. No file: defaults."""
    config = DEFAULTS | dialect.defaults
    if file is None:
        return config
    if file.unlisted or not all(is_accepted(problem, dialect) for problem in file.problems):
        return None
    config |= {found.key: json.loads(found.found) for found in file.problems if found.key == RATIO}
    for key, value in file.values.items():
        trim = dialect.trims_names and isinstance(value, str)
        config[key] = re.sub(f"^[{JS_SPACE}]+|[{JS_SPACE}]+$", "", str(value)) if trim else value
    return config


def _past_syntax(file: JsonFile) -> tuple[JsonFile, list[ConfigProblem]]:
    """Note each mistake of syntax, and read on behind those that can be set aside."""
    text, problems = file.text, []
    while problem := file.problem:
        place = None
        if problem.line and problem.column:
            place = _place(text, problem.line, problem.column)
        kind: Any = "syntax" if problem.kind == "invalid" else problem.kind
        problems.append(
            ConfigProblem(kind=kind, cause=problem.cause, remedy=problem.remedy, place=place)
        )
        mended = file.mended()
        if mended is None or not mended.text.strip():
            break
        file = mended
    return file, problems


def _problem(violation: Violation, file: JsonFile, text: str) -> ConfigProblem:
    unknown = violation.kind == "unknown_key"
    position = file.position(*violation.key_path, of_value=not unknown)
    key = ".".join(map(str, violation.key_path))
    is_shown = position and not unknown and (key in _KNOWN_KEYS or not key)
    return ConfigProblem(
        kind=violation.kind,
        key=_safe(key),
        cause=violation.cause,
        found=_spelled(violation.value) if is_shown else "",
        found_type=json_type(violation.value) if position else "",
        place=_place(text, *(position or file.position() or (1, 1))),
    )


def _duplicates(file: JsonFile, text: str) -> Iterator[DuplicateKey]:
    for duplicate in file.outline.duplicates if file.outline else ():
        yield DuplicateKey(
            key=_safe(duplicate.key),
            overridden_line=line_and_column(text, duplicate.overridden_start)[0],
            place=_place(text, *line_and_column(text, duplicate.start)),
        )


def _place(text: str, line: int, column: int) -> Excerpt:
    shown, shown_column = json_excerpt(text, line, column, _KNOWN_KEYS)
    # No one could read UTF-16.
    if not shown or "\0" in text:
        return Excerpt(line=line, column=column)
    return Excerpt(line=line, column=column, excerpt=shown, excerpt_column=shown_column)


def _is_plain(value: object) -> bool:
    return not isinstance(value, dict | list) and value not in (math.inf, -math.inf)


def _kept(key: str, value: Any) -> Any:
    """A schema may let a string stand where SoL-Pi takes no name."""
    if not isinstance(value, str) or is_harmless(value):
        return value
    is_name = KEYS[key].rule.accepts(value)
    return scrub(shortened(value, _KEPT_CHARACTERS)) if is_name else REDACTED


def _spelled(value: object) -> str:
    if isinstance(value, dict | list):
        return ""
    spelled = json.dumps(value, ensure_ascii=False)
    return spelled if is_harmless(value if isinstance(value, str) else spelled) else ""


def _safe(text: str) -> str:
    # JSON can spell half of a surrogate pair, which no encoder takes.
    whole = text[:_KEPT_CHARACTERS].encode(errors="backslashreplace").decode()
    return shortened(scrub(whole), _SHOWN_CHARACTERS)
