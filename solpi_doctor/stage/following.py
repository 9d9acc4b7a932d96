"""Following a launcher to the Pi that it starts.

A version manager's shim looks in the real home and project, so on the stage it would fail, or pick
another Node. It is run once where it really runs, confined, and stopped just short of Pi's code.
"""

import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from solpi_doctor.pi.variables import risky_variables
from solpi_doctor.stage.environment import WITHHELD, names_of_credentials
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.short_run import Ending, run_to_end
from solpi_doctor.system.model import Frozen

_PRELOAD = Path(__file__).with_name("report_start.cjs").as_posix()
# Bun takes quotes only around a whole word.
_PRELOADS = {"NODE_OPTIONS": f'"--require={_PRELOAD}"', "BUN_OPTIONS": f'"--preload={_PRELOAD}"'}
# Harmless if the launcher drops the preload. Some launchers treat a leading --version specially.
_QUESTION = ("--offline", "--version")


class SeenStart(Frozen):
    """What `report_start.cjs` writes."""

    runtime: str
    # Node's version, or None under Bun.
    node: str | None
    options: tuple[str, ...]
    # None for a compiled Pi.
    script: str | None
    arguments: tuple[str, ...]
    folder: str
    variables: dict[str, str]


class Followed(NamedTuple):
    ending: Ending
    start: SeenStart | None


def follow(stage: Stage, launcher: str, timeout: float) -> Followed:
    note = stage.temp / "start.json"
    withheld = json.dumps(names_of_credentials(os.environ))
    asking = {"SOLPI_DOCTOR_START": str(note), "SOLPI_DOCTOR_WITHHELD": withheld}
    ending = run_in_real_place(stage, [launcher, *_QUESTION], timeout, _PRELOADS | asking)
    try:
        start = SeenStart.model_validate(json.loads(note.read_bytes()))
    except (OSError, ValueError):
        return Followed(ending, None)
    flags = tuple(word for word in start.arguments if word not in _QUESTION)
    return Followed(ending, start.but(arguments=flags, variables=_as_usual(start.variables)))


def run_in_real_place(
    stage: Stage, command: Sequence[str], timeout: float, variables: Mapping[str, str]
) -> Ending:
    """Without the variables that could stop it short of Pi, which have a trial of their own."""
    left_out = {*risky_variables(os.environ), "NODE_V8_COVERAGE"} - {"PI_PACKAGE_DIR"}
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(stage.temp))
    environment |= {"NODE_DISABLE_COMPILE_CACHE": "1", "NO_COLOR": "1", **variables}
    folder = stage.real.project if os.path.isdir(stage.real.project) else str(stage.project)
    environment["PWD"] = folder
    return run_to_end(stage, command, timeout, cwd=folder, env=environment, guarded=False)


def _as_usual(seen: dict[str, str]) -> dict[str, str]:
    """The environment that Pi would have had, had the doctor changed nothing."""
    restored = {name: os.environ.get(name, WITHHELD) for name in seen if seen[name] == WITHHELD}
    variables = risky_variables(os.environ) | seen | restored
    for name, preload in _PRELOADS.items():
        variables[name] = seen.get(name, "").replace(preload, os.environ.get(name, "")).strip()
    return variables
