"""Whatever a release offered to other programs is still there."""

import json
import subprocess
import sys
from functools import cache

import pytest

from solpi_doctor.commands.explain import explain
from tests.support.paths import REPOSITORY

FIXTURES = REPOSITORY / "tests" / "fixtures"
RELEASES = sorted((FIXTURES / "released").iterdir())
RUNS = [
    pytest.param(release, run, id=f"{release.name} {' '.join(run['words'])}")
    for release in RELEASES
    for runs in release.glob("runs.json")
    for run in json.loads(runs.read_text())
]


@cache
def todays_surface():
    script = REPOSITORY / "scripts" / "record_surface.py"
    command = [sys.executable, script]
    return json.loads(subprocess.check_output(command, env={"PYTHONPATH": str(REPOSITORY)}))


def lost(released, today, path=""):
    """Each part of `released` that `today` lacks or has changed."""
    if isinstance(released, dict):
        for key, value in released.items():
            if key in today:
                yield from lost(value, today[key], f"{path}/{key}")
            else:
                yield f"{path}/{key}"
    elif isinstance(released, list):
        yield from (f"{path}/{item}" for item in released if item not in today)
    elif released != today:
        yield f"{path}: {released} became {today}"


def newly_required(released, today):
    for part in ("options", "python"):
        for name, shapes in released[part].items():
            for key, shape in today[part].get(name, {}).items():
                if key not in shapes and shape.startswith("required"):
                    yield f"{part}/{name}/{key}"


def key_paths(value, path=""):
    if isinstance(value, list):
        return {found for item in value for found in key_paths(item, f"{path}[]")}
    if isinstance(value, dict):
        below = (key_paths(item, f"{path}.{key}") for key, item in value.items())
        return {f"{path}.{key}" for key in value}.union(*below)
    return set()


def run_recorded(doctor, words, release):
    places = {
        "EXAMPLE": REPOSITORY / "examples" / "failing-tests.jsonl",
        "EXPORT": FIXTURES / "export-v1",
        "BUNDLE": release / "bundle.json",
    }
    return doctor.json(*(places.get(word, word) for word in words))


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_no_command_option_code_key_or_function_is_lost(release):
    released = json.loads((release / "surface.json").read_text())
    assert list(lost(released, todays_surface())) == []
    assert list(newly_required(released, todays_surface())) == []


def test_a_loss_is_noticed():
    released = {"options": {"doctor": {"--a": "switch", "--b": "value"}}, "codes": ["A", "B"]}
    today = {"options": {"doctor": {"--a": "value", "--new": "switch"}}, "codes": ["B", "C"]}
    assert list(lost(released, today)) == [
        "/options/doctor/--a: switch became value",
        "/options/doctor/--b",
        "/codes/A",
    ]


@pytest.mark.parametrize(("release", "run"), RUNS)
def test_a_recorded_run_keeps_its_status_codes_and_keys(doctor, release, run):
    # The upgrade step of 0.2.0, for a run that relied on SoL-Pi being expected with no sign of it.
    upgrade = ["--with-solpi"] if "SOLPI_NOT_INSTALLED" in run["codes"] else []
    result = run_recorded(doctor, [*run["words"], *upgrade], release)
    assert result.status == run["status"]
    assert result.codes() >= set(run["codes"])
    assert set(run["keys"]) - key_paths(result.report) == set()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("my tests did not run", "THEN_RUN_ARGUMENT_LOST"),
        ("then_run did not run", "THEN_RUN_ARGUMENT_LOST"),
        ("since I added a plugin the tests no longer run after edits", "THEN_RUN_ARGUMENT_LOST"),
        ("改完代码没有自动跑测试", "THEN_RUN_ARGUMENT_LOST"),
        ("压缩完上下文就停了", "OCC_NOT_RESUMED"),
    ],
)
def test_the_complaints_in_the_released_docs_still_lead_to_their_code(text, code):
    assert explain(text).matches[0].code == code
