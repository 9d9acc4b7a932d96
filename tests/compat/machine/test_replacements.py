"""The list of what the stage replaces, held against a stage that is really filled."""

import json
import sys

import pytest

from solpi_doctor.checks import diagnosis
from solpi_doctor.pi.flags import parse_flags
from solpi_doctor.pi.host import read_host
from solpi_doctor.pi.target import Target
from solpi_doctor.stage.contents import fill
from solpi_doctor.stage.credentials import CREDENTIAL_FILES
from solpi_doctor.stage.folder import empty_stage
from solpi_doctor.trials import scenario
from tests.support.facts import an_install
from tests.support.install import NEWEST_PI, write
from tests.support.paths import REPOSITORY
from tests.support.programs import pis_own
from tests.support.replacements import REPLACEMENTS

SAMPLES = {"array": ["sample"], "object": {"sample": "sample"}}


def listed(kind):
    return {name for replacement in REPLACEMENTS for name in getattr(replacement, kind)}


def test_a_filled_stage_differs_in_what_is_listed_and_nothing_else(newest, monkeypatch):
    schema = json.loads(pis_own(NEWEST_PI, "schemas/settings.schema.json").read_text())
    real = {key: SAMPLES.get(rule.get("type"), "1") for key, rule in schema["properties"].items()}
    real |= {"httpProxy": "http://localhost", "shellPath": "~/sh", "apiKeys": {"openai": "key"}}
    write(newest.agent / "settings.json", real)
    newest.trust_project()
    for name in (*CREDENTIAL_FILES, "keybindings.json", "AGENTS.md", "sessions/log.json"):
        write(newest.agent / name, {"sample": {"apiKey": "sample"}})
    monkeypatch.setenv("HOME", str(newest.home))
    host = read_host(Target(project=str(newest.project), agent_dir=str(newest.agent)), None)
    with empty_stage(host.locations, sandbox=False) as stage:
        fill(stage, host)
        staged = json.loads((stage.agent_dir / "settings.json").read_text())
        files = {
            path.name
            for path in newest.agent.iterdir()
            if not (copy := stage.agent_dir / path.name).exists()
            or copy.read_bytes() != path.read_bytes()
        }
    settings = {key for key in real if staged.get(key) != real[key]}
    assert settings | {keys[0] for keys in scenario.SETTINGS} == listed("settings")
    assert files == listed("files")


@pytest.mark.parametrize("flag", sorted(listed("flags")))
def test_a_listed_flag_does_not_reach_the_stage(flag):
    assert parse_flags([flag, "value"])[0].forwarded() == []


def test_a_diagnosis_runs_every_listed_check():
    called = set()
    sys.setprofile(lambda frame, *_: called.add(frame.f_code))
    try:
        diagnosis.diagnose(an_install())
    finally:
        sys.setprofile(None)
    assert [entry.what for entry in REPLACEMENTS if entry.check.__code__ not in called] == []


def test_the_manual_has_a_row_for_each():
    page = (REPOSITORY / "docs" / "install.md").read_text()
    assert [entry.what for entry in REPLACEMENTS if f"| {entry.what} |" not in page] == []
