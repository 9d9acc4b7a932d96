"""An edit changes what it names, and leaves every other byte of the layout alone."""

import copy
import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from solpi_doctor.install.changes import MendSyntax, RemoveKey, RenameKey, SetKey
from solpi_doctor.install.setup import Setup, apply
from solpi_doctor.pi.target import Target
from solpi_doctor.system.json import edit as json_edit
from solpi_doctor.system.json.repair import can_be_repaired, repaired

quick = settings(max_examples=60, derandomize=True, deadline=None)
KEYS = st.sampled_from(["a", "b", "é", 'q"', "x: y", "{", ",", "\\", "//", ""])
PLAIN = st.none() | st.booleans() | st.integers(-9, 99) | KEYS
VALUES = st.recursive(
    PLAIN,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)
DOCUMENTS = st.dictionaries(KEYS, VALUES, min_size=1, max_size=4)
LAYOUTS = st.tuples(
    st.sampled_from([None, 2, 4, "\t"]),
    st.sampled_from([(",", ": "), (",", ":")]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\n"]),
)


def saved(document, layout):
    indent, separators, line_end, ending = layout
    if indent is None and separators[1] == ": ":
        separators = (", ", ": ")
    text = json.dumps(document, indent=indent, separators=separators, ensure_ascii=False)
    return (text + ending).replace("\n", line_end)


def paths_in(value):
    members = value.items() if isinstance(value, dict) else enumerate(value)
    for key, inner in members:
        yield (key,)
        if isinstance(inner, dict | list):
            yield from ((key, *rest) for rest in paths_in(inner))


def at(document, keys):
    for key in keys:
        document = document[key]
    return document


def assert_holds(text, document, layout):
    assert json.dumps(json.loads(text)) == json.dumps(document)
    assert set(re.findall(r"\r?\n", text)) <= {layout[2]}
    assert text.endswith("\n") == bool(layout[3])
    assert "\n" not in text.strip() or layout[0] is not None


@quick
@given(DOCUMENTS, LAYOUTS, PLAIN, st.data())
def test_a_value_is_replaced_in_place(document, layout, value, data):
    keys = data.draw(st.sampled_from(list(paths_in(document))))
    edited = json_edit.with_value(saved(document, layout), keys, value)
    at(document, keys[:-1])[keys[-1]] = value
    assert edited == saved(document, layout)


@quick
@given(DOCUMENTS, LAYOUTS, VALUES)
def test_a_new_key_goes_last_and_removing_it_restores_the_text(document, layout, value):
    text = saved(document, layout)
    edited = json_edit.with_value(text, ["new", "inner"], value)
    assert_holds(edited, document | {"new": {"inner": value}}, layout)
    assert json_edit.without_member(edited, ["new"]) == text


@quick
@given(DOCUMENTS, LAYOUTS, st.data())
def test_a_member_is_removed_with_its_comma(document, layout, data):
    keys = data.draw(st.sampled_from(list(paths_in(document))))
    edited = json_edit.without_member(saved(document, layout), keys)
    del at(document, keys[:-1])[keys[-1]]
    assert edited == saved(document, layout)


@quick
@given(DOCUMENTS, LAYOUTS, st.data())
def test_a_renamed_key_keeps_its_place(document, layout, data):
    old = data.draw(st.sampled_from(list(document)))
    edited = json_edit.with_key_renamed(saved(document, layout), [old], "new")
    renamed = {"new" if key == old else key: value for key, value in document.items()}
    assert edited == saved(renamed, layout)


@quick
@given(st.lists(VALUES, min_size=1, max_size=4), LAYOUTS, PLAIN, st.data())
def test_items_are_moved_and_added(items, layout, value, data):
    text, places = saved({"list": items}, layout), st.integers(0, len(items) - 1)
    assert_holds(json_edit.with_item(text, ["list"], value), {"list": [*items, value]}, layout)
    index, new_index, moved = data.draw(places), data.draw(places), copy.copy(items)
    moved.insert(new_index, moved.pop(index))
    edited = json_edit.with_item_moved(text, ["list"], index, new_index)
    assert edited == saved({"list": moved}, layout)


@quick
@given(DOCUMENTS, LAYOUTS)
def test_valid_json_needs_no_repair(document, layout):
    assert repaired(saved(document, layout)) == saved(document, layout)


@pytest.mark.parametrize(
    ("change", "text", "expected"),
    [
        (RemoveKey(file="", keys=("a",)), '{"a": 1, "b": 2, "a": 3}', '{"b": 2}'),
        (RenameKey(file="", keys=("a",), name="c"), '{"a": 1, "a": 3}', '{"c": 3}'),
        (SetKey(file="", keys=("a",), value=2), '{"a": 1, "a": 3}', '{"a": 1, "a": 2}'),
        (SetKey(file="", keys=("a",), value=2), "{\r\n}\r\n", '{\r\n  "a": 2\r\n}\r\n'),
        (SetKey(file="", keys=("a", "b"), value=2), '{"a": null}', '{"a": {"b": 2}}'),
        (SetKey(file="", keys=("a",), value="\ud800"), "{}", '{"a": "\\ud800"}'),
        (MendSyntax(file=""), '{ // mine\r\n  // x\r\n  "a": "//",\r\n}', '{\r\n  "a": "//"\r\n}'),
        (MendSyntax(file=""), "```json\n{a: 'b', \u201cc\u201d: True}\n```\n", None),
        (MendSyntax(file=""), '{\n "a": "b" /* , */\n "c":\xa0true\n}', None),
    ],
)
def test_awkward_files(change, text, expected):
    if expected is None:
        assert json.loads(change.edited(text)) == {"a": "b", "c": True}
    else:
        assert change.edited(text) == expected


@pytest.mark.parametrize("text", ["", '{"a": ', '{"a": yes}', '{"a" "b"}', "<<<<<<< HEAD\n{}"])
def test_a_repair_does_not_guess(text):
    with pytest.raises(ValueError):
        repaired(text)


@pytest.mark.parametrize(
    "piece", ['"\\', '\\"', "/* ", " ", "\n", "a ", "'", "\u201c", ", ", "1\n"]
)
def test_a_repair_of_a_huge_file_ends(piece):
    assert not can_be_repaired("{" + piece * 200_000)


def test_a_file_that_is_not_utf_8_keeps_its_bytes():
    setup = Setup(Target(), None, {"file": b'{"name": "caf\xe9"}'})
    edited = apply(setup, [SetKey(file="file", keys=("a",), value=1)])
    assert edited.draft_of("file").data == b'{"name": "caf\xe9", "a": 1}'


@quick
@given(DOCUMENTS, LAYOUTS)
def test_only_a_repair_drops_the_bom(document, layout):
    text = saved(document, layout)
    setup = Setup(Target(), None, {"file": f"\ufeff{text}".encode()})
    edited = apply(setup, [SetKey(file="file", keys=("new",), value=1)]).draft_of("file").data
    assert edited.decode() == "\ufeff" + json_edit.with_value(text, ["new"], 1)
    assert apply(setup, [MendSyntax(file="file")]).draft_of("file").data == text.encode()
