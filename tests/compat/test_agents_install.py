import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.paths import REPOSITORY

PROCEDURE = (REPOSITORY / "agents-install.md").read_text()
COMMANDS = "\n".join(re.findall(r"(?s)```sh\n(.*?)```", PROCEDURE))


def follow(install, scope):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "first"]):
        subprocess.run([*git, *step], cwd=install.solpi, check=True)
    for name in ("settings.json", "sol-pi.json"):
        (install.agent / name).unlink()
    environment = install.env | {
        "SCOPE": scope,
        "SOLPI_REPO": str(install.solpi),
        "PI_OFFLINE": "1",
        "PATH": f"{install.env['PATH']}{os.pathsep}{Path(sys.executable).parent}",
    }
    script = ["bash", "-euo", "pipefail", "-c", COMMANDS]
    return subprocess.run(
        script, cwd=install.project, env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize("scope", ["user", "project"])
@pytest.mark.full
def test_the_procedure_installs_upgrades_and_rolls_back(one_install, scope):
    run = follow(one_install, scope)
    assert run.returncode == 0, run.stdout + run.stderr
    expected = re.findall(r"`([^`]+)`", " ".join(re.findall(r"(?m)^Expect [^.]*", PROCEDURE)))
    assert [text for text in expected if text not in run.stdout] == ["$CONFIG"]
    (installed,) = one_install.json("doctor", "--static", "--", "--approve").report["solpi"]
    assert installed["commit"] in run.stdout
    assert Path(installed["path"]) == min(
        one_install.home.glob("src/sol-pi-*"), key=lambda folder: folder.stat().st_mtime
    )


def test_the_procedure_stops_before_it_installs_beside_a_rival(one_install):
    one_install.example("ssh.ts")
    run = follow(one_install, "user")
    assert run.returncode == 1
    assert "FUSION_TOOL_SHADOWED" in run.stdout
    assert not (one_install.agent / "settings.json").exists()
