"""Where `npmCommand` keeps global packages. Pi has a rule for each manager, so Pi is asked."""

import json
from collections.abc import Sequence
from pathlib import Path

from solpi_doctor.pi.host import Host
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.environment import real_environment
from solpi_doctor.stage.folder import empty_stage
from solpi_doctor.stage.short_run import run_to_end

_BARE = ("--offline", "--mode", "rpc", "--no-session", "--no-extensions", "-e")
_QUESTION = str(Path(__file__).with_name("ask_packages.js"))


def global_folders(
    host: Host, toolchain: Toolchain, target: Target, names: Sequence[str]
) -> dict[str, str]:
    """By each package's name. The command runs in the real home, confined as a launcher is."""
    real = host.locations
    try:
        with empty_stage(real, sandbox=target.sandbox) as stage:
            answer = stage.temp / "folders.json"
            question = {"cwd": real.project, "agentDir": real.agent_dir, "answer": str(answer)}
            asked = question | {"npmCommand": host.npm_command, "names": names}
            environment = real_environment(stage, toolchain) | {
                real.agent_dir_variable: str(stage.agent_dir),
                "npm_config_cache": str(stage.home / ".npm"),
                "SOLPI_DOCTOR_QUESTION": json.dumps(asked),
            }
            command = [*toolchain.command, *_BARE, _QUESTION]
            limit, folder = target.time_limit, stage.project
            run_to_end(stage, command, limit, cwd=folder, env=environment, guarded=False)
            return dict(json.loads(answer.read_bytes()))
    except (OSError, ValueError):
        return {}
