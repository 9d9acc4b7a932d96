"""What SoL-Pi accepts in sol-pi.json: the one source of the validator and the schema."""

import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from solpi_doctor.system.json.text import json_type

RATIO = "cacheWriteReadRatio"

# What JavaScript's `trim` removes, which is not what Python's `strip` does.
JS_SPACE = r"\t-\r \u00a0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff"


@dataclass(frozen=True)
class Rule:
    expected: str
    schema: dict[str, Any]

    def accepts(self, value: object) -> bool:
        return all(_KEYWORDS[word](value, bound) for word, bound in self.schema.items())


# Importing a full validator would take longer than all the rest of `check-config`.
_KEYWORDS: dict[str, Callable[[Any, Any], bool]] = {
    "type": lambda value, name: json_type(value) == name,
    "const": lambda value, only: value == only,
    "minimum": lambda value, least: value >= least,
    "maximum": lambda value, most: value <= most,
    "pattern": lambda value, pattern: re.search(pattern, value) is not None,
}
_ONE = Rule("the number 1", {"type": "number", "const": 1})
_SWITCH = Rule("true or false", {"type": "boolean"})
_NAME = Rule("a string that is not blank", {"type": "string", "pattern": f"[^{JS_SPACE}]"})
_AMOUNT = Rule(
    "a finite number of at least 0", {"type": "number", "minimum": 0, "maximum": sys.float_info.max}
)


@dataclass(frozen=True)
class ConfigKey:
    rule: Rule
    default: bool | float | str
    description: str


KEYS = {
    "version": ConfigKey(_ONE, 1, "The format of this file."),
    "actionFusion": ConfigKey(_SWITCH, False, "Add then_run to the edit and write tools."),
    "observationPack": ConfigKey(
        _SWITCH, False, "Replace large tool results with placeholders that obs_recall reads."
    ),
    "evidencePreservingReducer": ConfigKey(
        _SWITCH, False, "Send long build and test logs to a model, and keep a checked receipt."
    ),
    "onlineContextCompact": ConfigKey(_SWITCH, False, "Compact the context when a plan step ends."),
    RATIO: ConfigKey(_AMOUNT, 12.5, "The price of a cache write over that of a cache read."),
    "evidencePreservingReducerModel": ConfigKey(_NAME, "gpt-5.6-luna", "The reducer's model."),
    "evidencePreservingReducerProvider": ConfigKey(
        _NAME, "openai-codex", "The reducer's provider."
    ),
}


def config_schema() -> dict[str, Any]:
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "sol-pi.json, version 1",
        "description": "SoL-Pi rejects a $schema key: attach this schema by file name instead.",
        "type": "object",
        "required": ["version"],
        "additionalProperties": False,
        "properties": {
            name: {"description": key.description, **key.rule.schema, "default": key.default}
            for name, key in KEYS.items()
        },
    }
