"""Which of the user's variables the staged Pi gets, and as what."""

import os
from pathlib import Path

import pytest

from solpi_doctor.install.probe import Confinement
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.credentials import DUMMY
from solpi_doctor.stage.environment import staged_environment
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.sandboxes import Rules

REAL = Locations(home="/home/me", project="/home/me/app", agent_dir="/home/me/.pi/agent")
SAME = object()


@pytest.mark.parametrize(
    ("name", "value", "confined", "unconfined"),
    [
        ("AWS_REGION", "eu-west-1", SAME, SAME),
        ("NODE_ENV", "production", SAME, SAME),
        ("MAX_TOKENS", "4096", SAME, SAME),
        ("MODEL", "openai/gpt-5", SAME, SAME),
        ("DB_PASSWORD", "1234", DUMMY, DUMMY),
        ("MINE", "sk-abcdefgh12345678", DUMMY, DUMMY),
        ("ANTHROPIC_CUSTOM_HEADERS", "X-Team: blue", DUMMY, DUMMY),
        ("TRACKER_URL", "https://a.test:8/x", SAME, "https://solpi-doctor.invalid/x"),
        (
            "DB",
            "db://me:pw@a.test/x",
            f"db://{DUMMY}@a.test/x",
            f"db://{DUMMY}@solpi-doctor.invalid/x",
        ),
        ("PGHOST", "db.test", SAME, None),
        ("QUEUE", "localhost:6379", SAME, None),
        ("XDG_CONFIG_HOME", "/home/me/cfg", "/stage/home/cfg", "/stage/home/cfg"),
        ("OUT", "/home/me/app/a/../out", "/stage/project/out", "/stage/project/out"),
        ("OUT", "/srv/out", None, None),
        ("OUT", "../../out", None, None),
        ("OPTS", "--log=/srv/out", None, None),
        ("DB", "sqlite:////home/me/a.db", None, None),
        ("TOOL", "/bin/sh", SAME, SAME),
        ("TMUX_PANE", "%1", None, None),
        ("DISPLAY", ":0", None, None),
        ("DOCKER_HOST", "tcp://a.test:2375", None, None),
        ("NODE_OPTIONS", "--inspect", None, None),
    ],
)
def test_a_variable(monkeypatch, name, value, confined, unconfined):
    monkeypatch.setattr(os, "environ", {name: value})
    for is_confined, expected in ((True, confined), (False, unconfined)):
        stage = Stage(Path("/stage"), REAL, Rules(Confinement(), is_wanted=is_confined), -1)
        staged = staged_environment(stage, Toolchain(pi=None)).get(name)
        assert staged == (value if expected is SAME else expected)
