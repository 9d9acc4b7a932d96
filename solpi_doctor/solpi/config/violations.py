"""Holding a parsed config against SoL-Pi's rules, or against a schema of the user's."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from solpi_doctor.solpi.config.rules import KEYS
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.json.file import read_json_file
from solpi_doctor.system.text import shortened

if TYPE_CHECKING:
    from jsonschema import ValidationError


@dataclass(frozen=True)
class Violation:
    """`cause` completes a sentence about the key: "must be true or false"."""

    kind: Literal["unknown_key", "version", "value"]
    key_path: tuple[str | int, ...]
    value: object = None
    cause: str = ""


def violations(config: object) -> list[Violation]:
    """Known keys come first, so that a flood of unknown ones cannot hide them."""
    if not isinstance(config, dict):
        return [Violation("value", (), config, "must be a JSON object")]
    wrong = [
        _wrong((name,), config.get(name), f"must be {key.rule.expected}")
        for name, key in KEYS.items()
        if (name in config or name == "version") and not key.rule.accepts(config.get(name))
    ]
    unknown = (name for name in config if name not in KEYS)
    return wrong + [Violation("unknown_key", (name,), config[name]) for name in unknown]


def schema_violations(path: str) -> Callable[[Any], list[Violation]]:
    """A judge like `violations`. Raises UsageError, now or when called, for an unusable schema."""
    from jsonschema import Draft202012Validator, SchemaError
    from jsonschema.validators import validator_for
    from referencing import Registry
    from referencing.exceptions import Unresolvable

    def unusable(why: str) -> UsageError:
        return UsageError(f"Cannot use the schema {path}: {why}.")

    file = read_json_file(path, allow_bom=True)
    if not file.exists or file.problem:
        raise unusable(file.problem.cause if file.problem else "there is no such file")
    try:
        draft = validator_for(file.value, default=Draft202012Validator)
        draft.check_schema(file.value)
    except SchemaError as error:
        raise unusable(f"it is not a valid JSON Schema at {error.json_path}") from None
    except (TypeError, AttributeError, ValueError, RecursionError):
        raise unusable("it is not a valid JSON Schema") from None
    # The default registry would download a $ref. An empty one knows only the drafts.
    validator = draft(file.value, registry=Registry())

    def judge(config: Any) -> list[Violation]:
        try:
            found = [each for error in validator.iter_errors(config) for each in _explained(error)]
        except Unresolvable as error:
            raise unusable(f"$ref {error.ref!r} is not in the file, and none is fetched") from None
        except (RecursionError, ArithmeticError, re.error, TypeError, AttributeError):
            raise unusable("it cannot be evaluated on this file") from None
        return list({(each.key_path, each.kind): each for each in found}.values())

    return judge


def _explained(error: "ValidationError") -> Iterator[Violation]:
    key_path = tuple(error.absolute_path)
    value: Any = error.instance
    schema: Any = error.schema
    if error.validator == "additionalProperties":
        for name in value:
            patterns = schema.get("patternProperties", ())
            matched = any(re.search(pattern, name) for pattern in patterns)
            if name not in schema.get("properties", ()) and not matched:
                yield Violation("unknown_key", (*key_path, name), value[name])
    elif error.validator == "required" and isinstance(schema["required"], list):
        for name in schema["required"]:
            if name not in value:
                yield _wrong((*key_path, name), None, "is required by the schema")
    else:
        rule = json.dumps({error.validator: error.validator_value} if error.validator else False)
        yield _wrong(key_path, value, f"must meet the schema's {shortened(rule, 120)}")


def _wrong(key_path: tuple[str | int, ...], value: object, cause: str) -> Violation:
    return Violation("version" if key_path == ("version",) else "value", key_path, value, cause)
