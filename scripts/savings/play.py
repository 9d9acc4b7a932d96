"""Playing one task on a real Pi with a real SoL-Pi, and keeping its log beside its true bill."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from scripts.savings.model import PRICES, Player, serving
from scripts.savings.tasks import Task
from tests.support.install import write
from tests.support.paths import CACHE

LETTERS = {
    "F": "actionFusion",
    "P": "observationPack",
    "R": "evidencePreservingReducer",
    "O": "onlineContextCompact",
}
# By name. In the runs that combine mechanisms, the model recalls nothing.
RUNS = {"none": "", "P-unrecalled": "p"} | {
    on.upper(): on for on in ("F", "P", "R", "O", "FpR", "Fp", "FR", "pR", "FpRO")
}
_PYTEST = '#!/bin/sh\ncat "$1"\n! grep -q FAILED "$1"\n'


def play(task: Task, on: str, solpi: Path, pi: str, kept: Path) -> None:
    """`on` has a letter for each mechanism that is on. `kept` becomes the sessions folder.

    A small p is packing with a model that recalls nothing.
    """
    player = Player(task.without_recalls() if "p" in on else task)
    with tempfile.TemporaryDirectory() as scratch, serving(player) as provider:
        home = Path(scratch)
        agent, project = home / ".pi" / "agent", home / "project"
        for name, text in task.files.items():
            write(project / name, text)
        project.mkdir(exist_ok=True)
        write(home / "bin" / "pytest", _PYTEST).chmod(0o755)
        write(agent / "models.json", {"providers": {"local": provider}})
        write(agent / "sol-pi.json", _config(task, on))
        model = {"defaultProvider": "local", "defaultModel": "scripted"}
        write(agent / "settings.json", {"packages": [str(solpi)], **model})
        programs = (home / "bin", CACHE / f"pi-{pi}/node_modules/.bin", CACHE / "node22/bin")
        env = {
            "HOME": scratch,
            "PATH": os.pathsep.join((*map(str, programs), "/usr/bin", "/bin")),
            "NODE_COMPILE_CACHE": str(CACHE / "node-compile-cache"),
        }
        prompts = [f"Do part {number} of the task." for number in range(task.prompts)]
        ended = subprocess.run(
            ["pi", "--offline", "-p", *prompts],
            cwd=project,
            env=env,
            input="",
            capture_output=True,
            text=True,
            timeout=300,
        )
        shutil.copytree(next((agent / "sessions").iterdir()), kept)
    truth = {
        "cost": player.cost,
        "tokens": player.used.total(),
        "requests": player.requests,
        "is_finished": ended.returncode == 0 and not player.left,
    }
    (kept / "truth.json").write_text(json.dumps(truth))


def _config(task: Task, on: str) -> dict[str, object]:
    prices = PRICES[task.charges_writes]
    ratio = (prices["cacheWrite"] or prices["input"]) / prices["cacheRead"]
    return {
        "version": 1,
        **{key: letter in on.upper() for letter, key in LETTERS.items()},
        # At a true ratio OCC seldom compacts in a task of this length.
        "cacheWriteReadRatio": ratio if task.seed % 3 == 0 else 2,
        "evidencePreservingReducerProvider": "local",
        "evidencePreservingReducerModel": "scripted",
    }
