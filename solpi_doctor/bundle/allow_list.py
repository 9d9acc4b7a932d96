"""The published schema is the allow-list: a field that it does not name never leaves."""

from typing import Any


def allowed(value: Any, schema: dict[str, Any], definitions: dict[str, Any]) -> Any:
    """`value` with only what `schema` describes."""
    if "$ref" in schema:
        return allowed(value, definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if not isinstance(value, dict | list | tuple):
        return value
    if "anyOf" in schema:
        (container,) = (one for one in schema["anyOf"] if one.get("type") != "null")
        return allowed(value, container, definitions)
    if not isinstance(value, dict):
        return [allowed(item, schema["items"], definitions) for item in value]
    named, other = schema.get("properties", {}), schema.get("additionalProperties", {})
    return {
        key: allowed(item, named.get(key) or other, definitions)
        for key, item in value.items()
        if key in named or other
    }
