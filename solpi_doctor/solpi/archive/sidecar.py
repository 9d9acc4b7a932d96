"""The file beside an object that states its hash and counts."""

import json
from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from solpi_doctor.solpi.archive.facts import ObjectFacts, Problem, problem_of
from solpi_doctor.solpi.archive.statements import Statement
from solpi_doctor.system.files import read_limited
from solpi_doctor.system.json.locator import line_and_column
from solpi_doctor.system.json.mistakes import find_mistake
from solpi_doctor.system.json.text import json_type, parse_json
from solpi_doctor.system.limits import TooLargeError
from solpi_doctor.system.nofollow import Folder
from solpi_doctor.system.schemas import load_schema

if TYPE_CHECKING:
    from jsonschema import ValidationError
    from jsonschema.protocols import Validator

_HASH_KEYS = ("contentHash", "sha256")


def sidecar_name(object_id: str) -> str:
    return f"{object_id}.meta.json"


def sidecar_bytes(facts: ObjectFacts) -> bytes:
    stated = {"version": 1, "id": facts.id, "contentHash": facts.sha256}
    counts = {"bytes": facts.bytes, "chars": facts.chars, "lines": facts.lines}
    origin = {
        "session": facts.session,
        "toolCallId": facts.cited_by and facts.cited_by.tool_call_id,
        "verifiedBy": facts.witnesses,
    }
    return (json.dumps({**stated, **counts, **origin}, indent=2) + "\n").encode()


def read_sidecar(folder: Folder, name: str) -> list[Statement] | Problem:
    path, text = folder.path_of(name), ""
    try:
        with folder.reading(name) as (descriptor, _), open(descriptor, "rb", closefd=False) as file:
            data = read_limited(file)
        text = data.decode(json.detect_encoding(data), "replace")
        return _statements(parse_json(text), path)
    except (OSError, TooLargeError) as error:
        return problem_of(error, path)
    except ValueError as error:
        mistake, offset = find_mistake(text, error)
        return Problem("invalid", path, mistake.cause, line_and_column(text, offset)[0])


def _statements(sidecar: Any, path: str) -> list[Statement] | Problem:
    if not isinstance(sidecar, dict):
        return Problem("invalid", path, f"it is a JSON {json_type(sidecar)}, not an object")
    if sidecar.keys().isdisjoint(_HASH_KEYS):
        return Problem("unrecognised", path)
    if errors := sorted(set(map(_in_words, _validator().iter_errors(sidecar)))):
        return Problem("invalid", path, ", and ".join(errors))
    claims = {key: int(sidecar[key]) for key in ("bytes", "chars", "lines")}
    named = {"id": sidecar["id"].lower()} if "id" in sidecar else {}
    return [
        Statement("sidecar", path, None, sidecar[key].lower(), **named, **claims)
        for key in _HASH_KEYS
        if key in sidecar
    ]


def _in_words(error: "ValidationError") -> str:
    """The validator's own message quotes the value, which could be anything."""
    if not error.path:
        return str(error.message).replace("'", "`").replace("is a required property", "is missing")
    rule: Mapping[str, Any] = error.schema  # type: ignore[assignment]
    return f"`{error.path[0]}` is not {rule['title']}"


@cache
def _validator() -> "Validator":
    from jsonschema import Draft202012Validator

    return Draft202012Validator(load_schema("sidecar.v1"))
