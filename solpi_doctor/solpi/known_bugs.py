"""SoL-Pi's known bugs. Its version number never changes, so each is told by the source text."""

import re
from dataclasses import dataclass

from solpi_doctor.pi import versions


@dataclass(frozen=True)
class KnownBug:
    name: str
    summary: str
    # A copy has the fix when its files whose path holds `part` match `fixed`.
    part: str
    fixed: str
    since_pi: str = versions.PI_FLOOR

    def is_fixed_in(self, sources: dict[str, str]) -> bool:
        in_part = [text for path, text in sources.items() if self.part in path]
        return any(re.search(self.fixed, text) for text in in_part or sources.values())


FALSE_SUCCESS = KnownBug(
    "false-success",
    "a failed then_run is recorded as succeeded",
    part="then-run",
    fixed=r"\bisErrorResult\b|\.isError\b",
    since_pi=versions.BASH_RETURNS_ERRORS,
)
IGNORES_SHELL = KnownBug(
    "ignores-shell-settings",
    "then_run ignores the shell settings",
    part="",
    fixed=r"\b(?:getS|s)hell(?:Path|CommandPrefix)\b",
)
NEEDS_SESSION = KnownBug(
    "needs-session",
    "nothing is archived without a session",
    part="runtime-paths",
    fixed=r"\bmkdtemp",
)
KNOWN_BUGS = (FALSE_SUCCESS, IGNORES_SHELL, NEEDS_SESSION)

# Parts of SoL-Pi's error messages. Since Pi 0.87 OCC raises the first although the run goes on.
HARMLESS_ERROR = "continuation did not start"
NO_SESSION_ERROR = "persistent"

UPSTREAM_REPOSITORY = "github.com/NVlabs/SoL-Pi"
RELEASES = {"f0e6c4ca68fb2cda6f256275c201aa7feba56daa": "first release"}
