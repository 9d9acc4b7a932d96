"""The control: a start of Pi with the real home, project and environment, read-only and offline.

Pi locks and rewrites its own settings, logins and trust file, so it is started on the stage's
copies, whose credentials are dummies. probe/control.cjs gives extensions the real agent folder.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from solpi_doctor.pi.host import Host
from solpi_doctor.pi.processes import STAGE_VARIABLE
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.credentials import DUMMY
from solpi_doctor.stage.environment import real_environment, staged_environment
from solpi_doctor.stage.folder import Stage

_OF_THE_STAGE = (STAGE_VARIABLE, "PATH", "JITI_DEBUG", "npm_config_cache")


@dataclass(frozen=True)
class Control:
    # Entry points, in the order in which they load. Pi looks for no others.
    extensions: tuple[str, ...]
    is_trusted: bool
    # How long Pi is left running once it has started, for a failure that comes from a timer.
    idle_seconds: float
    # The folder of what the staged Pi compiled.
    compiled: Path

    def flags(self) -> list[str]:
        named = (word for path in self.extensions for word in ("-e", path))
        return ["--approve" if self.is_trusted else "--no-approve", "--no-extensions", *named]

    def for_probe(self, stage: Stage, host: Host) -> dict[str, Any]:
        copies = {path: stage.staged(path) for path in host.drafts.by_path}
        return {
            "agentDir": {stage.real.agent_dir_variable: stage.real.agent_dir},
            "drafts": {path: str(copy) for path, copy in copies.items() if copy},
            "dummy": DUMMY,
            "idleSeconds": self.idle_seconds,
        }


def control_environment(stage: Stage, toolchain: Toolchain) -> dict[str, str]:
    staged = staged_environment(stage, toolchain)
    ours = {name: staged[name] for name in (*_OF_THE_STAGE, stage.real.agent_dir_variable)}
    return real_environment(stage, toolchain) | ours | {"PWD": str(stage.working_dir)}
