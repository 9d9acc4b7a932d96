import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.system.json.text import parse_json
from solpi_doctor.system.limits import JSON_DEPTH, TooLargeError
from tests.support.javascript import oracle
from tests.support.json_texts import SPLINTERS, VALUES, damaged

PARSE = """(data) => {
  const finite = (key, value) => (Math.abs(typeof value === "number" && value) === Infinity
    ? String(value) : value);
  try { return JSON.stringify(JSON.parse(data.toString("utf8")), finite); } catch { return null; }
}"""


@pytest.fixture(scope="module")
def node():
    with oracle(PARSE) as ask:
        yield ask


def finite(value):
    if isinstance(value, dict):
        return {key: finite(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(finite, value))
    return {math.inf: "Infinity", -math.inf: "-Infinity"}.get(value, value)


@pytest.mark.faults
@given(damaged(VALUES.map(json.dumps) | st.lists(st.sampled_from(SPLINTERS)).map("".join)))
def test_verdict_and_value_equal_javascripts(node, data):
    expected = node(data)
    text = data.decode(errors="replace")
    if expected is None:
        with pytest.raises(ValueError):
            parse_json(text)
    else:
        assert finite(parse_json(text)) == json.loads(expected, parse_int=float)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("9007199254740993", 9007199254740992),
        ("9" * 5000, math.inf),
        ("1e999", math.inf),
        ('"\\ud83d"', "\ud83d"),
        ('{"a":1,"a":2}', {"a": 2}),
    ],
    ids=["rounded", "5000 digits", "overflow", "lone surrogate", "duplicate"],
)
def test_corner_cases(text, value):
    assert parse_json(text) == value


def test_whole_numbers_stay_integers():
    assert [type(number) for number in parse_json("[7, 1798219268557000]")] == [int, int]


@pytest.mark.parametrize("padding", [0, 10_000])
def test_the_depth_limit_is_exact(padding):
    def nested(depth):
        return "[" * (depth - 1) + '{"a": "[[["}' + "]" * (depth - 1) + " " * padding

    assert parse_json(nested(JSON_DEPTH))
    for depth in (JSON_DEPTH + 1, 400_000):
        with pytest.raises(TooLargeError, match="200"):
            parse_json(nested(depth))
