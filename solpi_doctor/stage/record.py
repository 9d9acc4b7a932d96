"""The raw record of one run of the staged Pi. It holds unscrubbed text, and is never a fact."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.install.scenes import SceneName
from solpi_doctor.stage.journal import Entry, Journal
from solpi_doctor.stage.loader_log import LoaderLog
from solpi_doctor.stage.privacy import SaidSoFar
from solpi_doctor.stage.script import Request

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
    planned: tuple[SceneName, ...]
    has_terminal: bool
    ending: Ending = "finished"
    exit_status: int | None = None
    stderr: str = ""
    answer: dict[str, Any] = field(default_factory=dict)
    requests: list[Request] = field(default_factory=list)
    # The scene that is being played. Those that are over have "", or why they were skipped.
    scene: SceneName = "start"
    scenes: dict[SceneName, str] = field(default_factory=dict)
    # What Pi threw at the user's command, and would have shown: `error`, and `by` whose code.
    refusals: dict[SceneName, Entry] = field(default_factory=dict)
    # The real log, of which a copy was resumed.
    resumed: str | None = None
    before_resume: SaidSoFar | None = None
    # By the monotonic clock: "launched", "ready" (Pi answers), "prompted", "request" and "ended".
    times: dict[str, float] = field(default_factory=dict)

    @property
    def refused_themes(self) -> list[str]:
        """The files that Pi's loader could not use."""
        diagnostics = self.answer.get("resources", {}).get("theme", {}).get("diagnostics", ())
        return [one["path"] for one in diagnostics if one.get("path") and not one.get("collision")]
