"""A bundle of any released format opens whole, whatever became of the facts since."""

import json
from copy import deepcopy

import pytest
from jsonschema import validate

from solpi_doctor.bundle.facts import StoredBundle
from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.system.schemas import load_schema
from tests.support.paths import REPOSITORY

FIXTURES = REPOSITORY / "tests" / "fixtures"
RELEASED = [FIXTURES / "bundle-v1.json", *sorted(FIXTURES.glob("released/*/bundle.json"))]
# The mark of the file, and what only the gates set: they wrote no bundle.
NOT_A_FACT = ("format", "install.all_mechanisms", "install.configs.explicit")

# Its schema says "string" for a tally's outcome. These are the ones that it wrote.
OUTCOMES_OF_FORMAT_1 = """
aborted answered applied archived by_extension by_occ by_pi call_failed changed_files compacted
eligible error failed false_success invalid likely_secret lost mutation_failed no_result
no_route no_saving not_listed not_requested not_resumed ok other out_of_reach packed passed_over
recalled refused rejected sent skipped stopped_by_occ succeeded timed_out too_long too_short
unavailable unconfirmed undecided unfinished unknown_id updated workspace_changed
"""


def is_fact(path):
    return not any(f"{path}.".startswith(f"{prefix}.") for prefix in NOT_A_FACT)


def leaves(value, path=()):
    if not isinstance(value, dict | list):
        return {(".".join(path), value)}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {leaf for key, item in items for leaf in leaves(item, (*path, str(key)))}


@pytest.mark.parametrize("path", RELEASED, ids=lambda path: path.parent.name)
def test_a_released_bundle_opens_whole(path):
    stored = json.loads(path.read_text())
    validate(stored, load_schema(f"bundle.v{stored['format_version']}"))
    lost = leaves(stored) - leaves(read_bundle(str(path)).model_dump(mode="json"))
    assert {(place, value) for place, value in lost if is_fact(place)} == set()


def shapes(schema, definitions, path=()):
    """Each (path, shape) that a schema allows. A shape is a type, one value, or "required"."""
    if "$ref" in schema:
        yield from shapes(definitions[schema["$ref"].rpartition("/")[2]], definitions, path)
    for branch in (*schema.get("anyOf", ()), *schema.get("oneOf", ())):
        yield from shapes(branch, definitions, path)
    if "enum" in schema:
        yield from ((path, f"value {value}") for value in schema["enum"])
    elif "type" in schema:
        yield path, schema["type"]
    for name, field in schema.get("properties", {}).items():
        if name in schema.get("required", ()):
            yield (*path, name), "required"
        yield from shapes(field, definitions, (*path, name))
    for key in ("items", "additionalProperties"):
        if isinstance(schema.get(key), dict):
            yield from shapes(schema[key], definitions, (*path, "*"))


def schema_violations(released, today):
    """What a bundle of the released schema can hold or lack, and today's facts cannot."""
    then = set(shapes(released, released["$defs"]))
    now = set(shapes(today, today["$defs"]))
    known = {path for path, _ in then}
    for path, shape in then - now:
        is_widened = shape.startswith("value") and (path, "string") in now
        if shape != "required" and not is_widened:
            yield ".".join(path), shape
    for path, shape in now:
        if shape == "required" and path[:-1] in known and path not in known:
            yield ".".join(path), shape


def test_todays_facts_take_every_field_of_format_1():
    released = deepcopy(load_schema("bundle.v1"))
    released["$defs"]["Tally"]["properties"]["outcome"] = {"enum": OUTCOMES_OF_FORMAT_1.split()}
    found = schema_violations(released, StoredBundle.model_json_schema())
    assert sorted(violation for violation in found if is_fact(violation[0])) == []


def renamed_schema():
    schema = deepcopy(load_schema("bundle.v1"))
    tool = schema["$defs"]["Tool"]
    tool["properties"]["title"] = tool["properties"].pop("name")
    tool["required"] = ["title"]
    return schema


def test_a_rename_is_noticed():
    assert set(schema_violations(load_schema("bundle.v1"), renamed_schema())) == {
        ("install.probe.tools.*.name", "string"),
        ("install.probe.tools.*.title", "required"),
    }
