"""A confined program that is run to its end, for its exit status and its words."""

import os
import re
import subprocess
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, NamedTuple

from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.guarding import confinement_shown
from solpi_doctor.stage.launch import launch
from solpi_doctor.system.limits import MIB

_DENIAL = re.compile(
    r"(?i)permission denied|not permitted|\bEACCES\b|\bEPERM\b|\bEAI_AGAIN\b"
    r"|\bECONNREFUSED\b|\bspawn\w* \S+ ENOENT\b"
    r"|error sending request|could(?: not|n't) (?:resolve|connect|download)|failed to connect"
)


class Ending(NamedTuple):
    # None when it did not end in time.
    status: int | None
    output: str
    # Its words suggest that the confinement is why it failed.
    was_denied: bool


def run_to_end(
    stage: Stage, command: Sequence[str], timeout: float, *, limit: int = MIB, **options: Any
) -> Ending:
    """Raises OSError."""
    options |= {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    status = None
    with ThreadPoolExecutor(1) as reader, launch(stage, command, **options) as process:
        assert process.stdout
        printed = reader.submit(process.stdout.read, limit)
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(timeout)
    process.stdout.close()
    output = printed.result().decode(errors="replace").replace(os.linesep, "\n")
    shown = confinement_shown(stage)
    is_confined = shown.writes or shown.tcp or bool(shown.guarded)
    return Ending(status, output, is_confined and status != 0 and bool(_DENIAL.search(output)))
