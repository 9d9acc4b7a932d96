import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.system.json.file import read_json_file
from tests.support.json_texts import VALUES, damaged


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "file.json"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_json_file(path, **options)

    return read


@pytest.mark.parametrize(
    ("content", "cause", "position"),
    [
        ("\ufeff{}", "BOM", (1, 1)),
        ("{}".encode("utf-16"), "UTF-16", (1, 1)),
        ("{}".encode("utf-16-be"), "UTF-16", (1, 1)),
        ("{}".encode("utf-32"), "UTF-32", (1, 1)),
        (b"\0" * 64, "NUL", (1, 1)),
        ("", "empty", (1, 1)),
        (" \r\n", "empty", (1, 1)),
        ('{\r\n  // why\r\n  "a": 1}', "comment", (2, 3)),
        ('{"a": 1 /* why */}', "comment", (1, 9)),
        ("{}\n# why", "comment", (2, 1)),
        ('{\n  "a": 1,\n}', "trailing comma", (2, 9)),
        ("[1, ]", "trailing comma", (1, 3)),
        ("{'a': 1}", "single quotes", (1, 2)),
        ("{\u201ca\u201d: 1}", "smart quotes", (1, 2)),
        ("{a: 1}", "key has no quotes", (1, 2)),
        ('{"a": yes}', "word has no quotes", (1, 7)),
        ('{"a": True}', "misspelt", (1, 7)),
        ('{"NaN": NaN}', "NaN", (1, 9)),
        ('{"a": 12,5}', "number", (1, 10)),
        ('{"a": .5}', "number", (1, 7)),
        ('{"a": 01}', "number", (1, 8)),
        ('{"a": 1\n "b": 2}', "comma is missing", (2, 2)),
        ('{"a" 1}', "colon", (1, 6)),
        ('{"a":\u00a01}', "invisible", (1, 6)),
        ('{"a"\uff1a1}', "full-width", (1, 5)),
        ('{"a": "C:\\Users"}', "backslash", (1, 10)),
        ('{"a": "b\n}', "line break", (1, 9)),
        ('{"a": 1\n', "ends too early", (1, 8)),
        ("{}{}", "follows the end", (1, 3)),
        ("{\n<<<<<<< HEAD\n}", "conflict", (2, 1)),
        ("```json\n{}\n```", "fence", (1, 1)),
    ],
)
def test_the_cause_is_named_at_its_place(read, content, cause, position):
    problem = read(content).problem
    assert (problem.kind, (problem.line, problem.column)) == ("invalid", position)
    assert cause in problem.cause


def test_a_bom_may_be_allowed(read):
    file = read('\ufeff{"a": 1}', allow_bom=True)
    assert (file.value, file.position("a")) == ({"a": 1}, (1, 2))


def test_bytes_that_are_not_utf8_are_replaced_as_node_does(read):
    assert read(b'"caf\xe9"').value == "caf\ufffd"


def test_what_is_not_a_small_file(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    (tmp_path / "dangling").symlink_to("nowhere")
    with open(tmp_path / "huge", "wb") as huge:
        huge.truncate(8 << 30)
    assert read_json_file(tmp_path).problem.kind == "unreadable"
    assert read_json_file(tmp_path / "fifo").problem.kind == "unreadable"
    assert "1 MiB" in read_json_file(tmp_path / "huge").problem.cause
    assert not read_json_file(tmp_path / "dangling").exists


def test_the_last_of_equal_keys_is_located(read):
    file = read('{"a": 1,\n "\\u0061": [0, {"b": "]"}]}')
    assert file.position("a") == (2, 2)
    assert file.position("a", 1, "b", of_value=True) == (2, 22)
    assert file.position("a", 2) is None
    assert [duplicate.key for duplicate in file.outline.duplicates] == ["a"]


def test_mending_leaves_strings_alone(read):
    file = read('{"url": "http://x/*y*/,}", // it\'s "odd\n "b": 1, /* ] */ }')
    assert file.mended().mended().value == {"url": "http://x/*y*/,}", "b": 1}


def members(value, path=()):
    yield path, value
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from members(value[key], (*path, key))


@pytest.mark.faults
@given(VALUES, st.sampled_from([None, 0, 2, "\t", "\r"]), st.booleans())
def test_every_position_leads_to_its_key_and_value(read, value, indent, escape):
    text = json.dumps(value, indent=indent, ensure_ascii=escape)
    file = read(text)

    def value_at(line, column):
        return json.JSONDecoder().raw_decode(text.split("\n", line - 1)[-1][column - 1 :])[0]

    for path, expected in members(value):
        assert value_at(*file.position(*path, of_value=True)) == expected
        if path and isinstance(path[-1], str):
            assert value_at(*file.position(*path)) == path[-1]


@pytest.mark.faults
@given(damaged(VALUES.map(lambda value: json.dumps(value, indent=1))))
def test_any_bytes_give_a_value_or_a_place_in_the_file(read, data):
    file = read(data)
    if file.problem:
        assert 1 <= file.problem.column <= len(file.text.split("\n")[file.problem.line - 1]) + 1
        assert len((file.mended() or file).text) == len(file.text)
    else:
        assert all(file.position(*path) for path, _ in members(file.value))
