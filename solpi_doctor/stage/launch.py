"""The one way in which a process starts on a stage."""

import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

from solpi_doctor.pi.processes import STAGE_VARIABLE
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.guarding import with_guard
from solpi_doctor.stage.helpers import warden_for
from solpi_doctor.system.processes import child, kill_marked
from solpi_doctor.system.signals import uninterrupted

_SWEEP_SECONDS = 10.0


@contextmanager
def launch(
    stage: Stage,
    command: Sequence[str],
    *,
    env: dict[str, str],
    **options: Any,
) -> Iterator["subprocess.Popen[bytes]"]:
    """Confined as the stage is. Nothing that it starts outlives the block. Raises OSError.

    The options are Popen's, and `guarded=False` for a command that runs no extension.
    """
    env = (with_guard(stage, env) if options.pop("guarded", True) else env) | {
        STAGE_VARIABLE: str(stage.root)
    }
    cleanup = ExitStack()
    try:
        # Linux has the warden for this, and Windows a job object.
        if not stage.rules.enforced.processes and sys.platform != "win32":
            cleanup.callback(kill_marked, STAGE_VARIABLE, str(stage.root))
        with uninterrupted():
            if sys.platform == "win32":
                process = cleanup.enter_context(child(command, env=env, **options))
            else:
                process = _under_warden(stage, command, cleanup, env=env, **options)
        yield process
    finally:
        with uninterrupted():
            cleanup.close()


def _under_warden(
    stage: Stage, command: Sequence[str], cleanup: ExitStack, **options: Any
) -> "subprocess.Popen[bytes]":
    wardens_end, ours = os.pipe()
    words, passed = warden_for(stage.rules, wardens_end, stage.janitors_input)
    try:
        warden = cleanup.enter_context(child([*words, *command], pass_fds=passed, **options))
    except OSError:
        os.close(ours)
        raise
    finally:
        os.close(wardens_end)

    def dismiss() -> None:
        os.close(ours)
        with suppress(subprocess.TimeoutExpired):
            warden.wait(_SWEEP_SECONDS)

    cleanup.callback(dismiss)
    return warden
