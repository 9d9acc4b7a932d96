"""The raw record of one run of the staged Pi. It holds unscrubbed text, and is never a fact."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.stage.journal import Journal
from solpi_doctor.stage.loader_log import LoaderLog
from solpi_doctor.stage.rpc import Message

PROBE_EXTENSION = str(Path(__file__).with_name("probe") / "index.js")

Ending = Literal[
    "finished",
    # --timeout ran out while Pi was still getting on.
    "timeout",
    # Pi made no progress for a long time.
    "stalled",
    "exited",
    # Each turn was answered with another.
    "endless",
    # Pi went idle while the scripted model had more to do.
    "stopped",
    "probe-absent",
]


@dataclass
class RunRecord:
    journal: Journal
    loader: LoaderLog
    ending: Ending = "finished"
    exit_status: int | None = None
    stderr: str = ""
    answer: dict[str, Any] = field(default_factory=dict)
    errors: list[Message] = field(default_factory=list)
    compactions: list[Message] = field(default_factory=list)
    # By the monotonic clock: "launched", "ready" (Pi answers), "prompted", "request" and "ended".
    times: dict[str, float] = field(default_factory=dict)
