import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import Draft202012Validator

from solpi_doctor.checks.config.config_file import check_config_file
from solpi_doctor.solpi.config.file import (
    DEFAULTS,
    MECHANISMS,
    ConfigFile,
    effective_config,
    read_config,
)
from solpi_doctor.system.json.file import read_json_file
from solpi_doctor.system.schemas import load_schema
from tests.support.javascript import oracle
from tests.support.json_texts import damaged
from tests.support.paths import REPOSITORY

SOLPI_RULES = """(data) => {
  const flag = [(value) => value === true || value === false, false];
  const named = (value) => typeof value === "string" && value.trim() !== "";
  const rules = new Map(Object.entries({
    version: [(value) => value === 1],
    actionFusion: flag, observationPack: flag,
    evidencePreservingReducer: flag, onlineContextCompact: flag,
    cacheWriteReadRatio: [(value) => Number.isFinite(value) && value >= 0, 12.5],
    evidencePreservingReducerModel: [named, "gpt-5.6-luna"],
    evidencePreservingReducerProvider: [named, "openai-codex"],
  }));
  let file;
  try { file = JSON.parse(data.toString("utf8")); } catch { return null; }
  if (Object.prototype.toString.call(file) !== "[object Object]") return null;
  const config = {...Object.fromEntries([...rules].map(([key, rule]) => [key, rule[1]])), ...file};
  return Object.entries(config).every(([key, value]) => rules.get(key)?.[0](value)) ? config : null;
}"""

BLANKS = [chr(point) for point in range(0x10000) if chr(point).isspace()] + list(
    "\ufeff\u200b\u180e"
)
ODD_VALUES = ["null", "true", "0", "-0", "1", "1.0", "10e-1", "2", "-1", "-1e-999", "1e999", "[]"]
ODD_VALUES += ["{}", '"1"', '"true"', '"auto"', '""', '"\\ud800"', "9" * 400, "1.00000000000000001"]
VALID = {
    bool: st.sampled_from(["true", "false"]),
    int: st.sampled_from(["1", "1.0"]),
    float: st.floats(0, allow_infinity=False).map(repr),
    str: st.text(st.sampled_from([*BLANKS, "m"]), min_size=1, max_size=3).map(json.dumps),
}
VALID_MEMBERS = st.one_of(
    st.tuples(st.just(key), VALID[type(default)]) for key, default in DEFAULTS.items()
)
ODD_MEMBERS = st.tuples(
    st.sampled_from([*DEFAULTS, "$schema", "__proto__", "", "Version"]), st.sampled_from(ODD_VALUES)
)
TEXTS = st.tuples(st.lists(VALID_MEMBERS, max_size=4), st.lists(ODD_MEMBERS, max_size=1)).map(
    lambda parts: (
        '{"version": 1'
        + "".join(f',\n"{key}": {value}' for part in parts for key, value in part)
        + "}"
    )
)
FILES = TEXTS.map(str.encode) | damaged(TEXTS)


@pytest.fixture(scope="module")
def solpi():
    with oracle(SOLPI_RULES) as ask:
        yield ask


@pytest.fixture
def path(tmp_path):
    return tmp_path / "sol-pi.json"


def assert_agrees(solpi, path, data):
    path.write_bytes(data)
    file = read_config(path)
    expected = solpi(data)
    if expected:
        expected["cacheWriteReadRatio"] = float(expected["cacheWriteReadRatio"])
    assert effective_config(file) == expected
    assert any(found.severity == "error" for found in check_config_file(file)) == (not expected)
    assert ConfigFile.model_validate(json.loads(json.dumps(file.model_dump()))) == file
    if (parsed := read_json_file(path)).problem is None:
        schema = Draft202012Validator(load_schema("sol-pi.v1"))
        assert schema.is_valid(parsed.value) == bool(expected)


@pytest.mark.faults
@given(FILES)
def test_the_verdict_equals_json_parse_and_solpis_rules(solpi, path, data):
    assert_agrees(solpi, path, data)


def test_each_odd_value_of_each_key(solpi, path):
    for key in DEFAULTS:
        blanks = map(json.dumps, BLANKS) if key.endswith("Model") else ()
        for value in (*ODD_VALUES, *blanks):
            assert_agrees(solpi, path, f'{{"version": 1, "{key}": {value}}}'.encode())


def test_no_file_means_everything_off():
    assert [effective_config(None)[key] for key in MECHANISMS] == [False] * 4


def test_a_flood_of_keys_is_counted_and_not_listed(path):
    path.write_text(json.dumps({**{f"key{n}": 0 for n in range(60_000)}, "actionFusion": 0}))
    file = read_config(path)
    assert [problem.key for problem in file.problems[:2]] == ["version", "actionFusion"]
    assert (len(file.problems), file.unlisted) == (50, 59_952)


def test_a_huge_value_is_valid_and_kept_short(path):
    path.write_text(json.dumps({"version": 1, "evidencePreservingReducerModel": "m-" * 400_000}))
    assert len(effective_config(read_config(path))["evidencePreservingReducerModel"]) == 1000


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("ending", ["}", ",}", "x"])
def test_a_secret_in_the_file_is_in_no_fact(path, encoding, ending):
    text = '{"version": 1, "apiKey": "hunter2hunter2", "actionFusion": "sk-abcdefgh12345678"'
    path.write_text(text + ending, encoding)
    facts = json.dumps(read_config(path).model_dump()).replace("\\u0000", "")
    assert "hunter2" not in facts
    assert "abcdefgh" not in facts


def test_the_published_schema_works_in_check_jsonschema(tmp_path):
    cases = {
        "good": {"version": 1, "actionFusion": True, "evidencePreservingReducerModel": "\x85"},
        "blank": {"version": 1, "evidencePreservingReducerModel": "\ufeff"},
        "typo": {"version": 1, "actionfusion": True},
        "true": {"version": True},
    }
    for name, config in cases.items():
        (tmp_path / name).write_text(json.dumps(config))
    schema = REPOSITORY / "schemas" / "sol-pi.v1.schema.json"
    command = [sys.executable, "-m", "check_jsonschema", "-o", "json", "--schemafile", schema]
    run = subprocess.run([*command, *cases], cwd=tmp_path, capture_output=True)
    rejected = {error["filename"] for error in json.loads(run.stdout)["errors"]}
    assert rejected == {"blank", "typo", "true"}
