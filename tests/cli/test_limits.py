"""Pi's files when they are too large, too deep, or no files at all."""

import os
import shutil

import pytest

from tests.support.archive import obey_file_modes
from tests.support.install import STAND_IN, write
from tests.support.programs import GIB, PaperInstall, cap_memory

MANIFEST = "kit/package.json"
UNREADABLE = {
    "sol-pi.json": "CONFIG_UNREADABLE",
    "settings.json": "PI_SETTINGS_INVALID",
    "trust.json": "PI_SETTINGS_INVALID",
}


@pytest.fixture
def agent(doctor):
    PaperInstall(doctor)
    shutil.copytree(STAND_IN, doctor.agent / "kit")
    write(doctor.agent / "settings.json", {"packages": ["kit"]})
    write(doctor.agent / "trust.json", {})
    return doctor.agent


@pytest.mark.parametrize("limit", ["1 MiB", "200 levels"])
@pytest.mark.parametrize("name", [*UNREADABLE, MANIFEST])
def test_a_file_past_a_limit_is_refused_by_name(doctor, agent, name, limit):
    path = write(agent / name, "[" * 400_000)
    if limit == "1 MiB":
        os.truncate(path, 8 * GIB)
    result = doctor.json("doctor", "--static", preexec_fn=cap_memory)
    assert result.codes("error") == {"INPUT_TOO_LARGE"}
    finding = result.finding("INPUT_TOO_LARGE")
    assert finding["location"]["path"] == str(path)
    assert limit in finding["message"]


@pytest.mark.parametrize("cause", ["not a regular file", "permission denied"])
@pytest.mark.parametrize("name", UNREADABLE)
def test_a_fifo_or_a_forbidden_file_is_named(doctor, agent, name, cause):
    (agent / name).chmod(0)
    if cause == "not a regular file":
        (agent / name).unlink()
        os.mkfifo(agent / name)
    result = doctor.json("doctor", "--static", preexec_fn=obey_file_modes)
    assert result.codes("error") == {UNREADABLE[name]}
    assert cause in result.finding(UNREADABLE[name])["message"]


@pytest.mark.parametrize("words", [["check-config"], ["doctor", "--static"]])
def test_a_config_past_the_limit_is_not_called_rejected(doctor, agent, words):
    write(agent / "sol-pi.json", '{"version": 1, "actionFusion": true}' + " " * 2**21)
    assert doctor.run(*words).stdout.startswith("FAIL  The config was not judged")
    write(agent / "sol-pi.json", "{")
    assert doctor.run(*words).stdout.startswith("FAIL  The config is rejected")


def test_a_fifo_for_a_manifest_is_named(doctor, agent):
    (agent / MANIFEST).unlink()
    os.mkfifo(agent / MANIFEST)
    errors = doctor.json("doctor", "--static").codes("error")
    assert errors == {"MANIFEST_INVALID", "SOLPI_NOT_INSTALLED"}


def test_a_forbidden_agent_folder_is_named(doctor, agent):
    agent.chmod(0)
    result = doctor.json("doctor", "--static", preexec_fn=obey_file_modes)
    agent.chmod(0o700)
    assert result.codes("error") == {"PI_SETTINGS_INVALID"}
    assert "may not enter" in result.finding("PI_SETTINGS_INVALID")["message"]
