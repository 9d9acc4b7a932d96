"""SoL-Pi's known bugs. Its version number rarely changes, so each is told by the source text."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from solpi_doctor.pi import versions

_STRING = re.compile(r"""(["'])(?:\\.|(?!\1)[^\\\n])*\1|/\*[\s\S]*?\*/""")
# `ran = await bash.execute(`, also with a type or a destructuring pattern on the left.
_CALL = re.compile(r"(\b\w+|\{[^{}]*\})\s*(?::\s*\w+\s*)?=\s*\(?await\b([^;]{0,300}?)\.execute\(")
_FUNCTION = re.compile(r"\b(?:function|const)\s+(\w+)[^(;\n]{0,20}\(\s*(\w+)")
_LONGEST_HELPER = 300
_DECIDES = re.compile(r"\bif\s*\(|\?(?!\.)|\bisError\s*:|\b(?:const|let)\s+\w+\s*=")


@dataclass(frozen=True)
class KnownBug:
    name: str
    summary: str
    # A copy has the fix when `shows_fix` holds for one of its files whose path has `part` in it.
    part: str
    shows_fix: Callable[[str], object]
    since_pi: str = versions.PI_FLOOR

    def is_fixed_in(self, sources: dict[str, str]) -> bool:
        return any(map(self.shows_fix, _texts_of(sources, self.part)))


def _texts_of(sources: dict[str, str], part: str) -> list[str]:
    return [text for path, text in sources.items() if part in path] or list(sources.values())


def _tests_commands_result(source: str) -> bool:
    """Whether `isError` decides something, and is that of the shell's result and no other."""
    code = _STRING.sub('""', source)
    helpers = [
        function[1]
        for function in _FUNCTION.finditer(code)
        if re.search(_error_flag_of(function[2]), code[function.end() :][:_LONGEST_HELPER])
    ]
    for call in _CALL.finditer(code):
        result, callee = call.groups()
        if not re.search("(?i)bash|shell", callee):
            continue
        if not result.startswith("{"):
            reads = [_error_flag_of(result), *(rf"\b{name}\({result}\b" for name in helpers)]
        else:
            reads = [r"\bisError\b"] if "isError" in result else []
        lines = code[call.end() :].splitlines()
        if any(_DECIDES.search(line) for read in reads for line in lines if re.search(read, line)):
            return True
    return False


def _error_flag_of(variable: str) -> str:
    return rf"\b{variable}(?: as [^()]*\))?[?!]?\.isError\b"


FALSE_SUCCESS = KnownBug(
    "false-success",
    "a failed then_run is recorded as succeeded",
    part="then-run",
    shows_fix=_tests_commands_result,
    since_pi=versions.BASH_RETURNS_ERRORS,
)
IGNORES_SHELL = KnownBug(
    "ignores-shell-settings",
    "then_run ignores the shell settings",
    part="",
    shows_fix=re.compile(r"\b(?:getS|s)hell(?:Path|CommandPrefix)\b").search,
)
NEEDS_SESSION = KnownBug(
    "needs-session",
    "nothing is archived without a session",
    part="runtime-paths",
    shows_fix=re.compile(r"\bmkdtemp").search,
)
STRANDS_RUN = KnownBug(
    "strands-run",
    "a refused compaction strands the run",
    part="compact",
    shows_fix=re.compile(r"Nothing to compact|-compact-skipped").search,
)
KNOWN_BUGS = (FALSE_SUCCESS, IGNORES_SHELL, NEEDS_SESSION, STRANDS_RUN)

# What OCC takes a compaction to keep, whatever Pi's settings say.
ASSUMED_KEEP_RECENT = 20_000


def skips_nested_calls(sources: dict[str, str]) -> bool:
    """No bug: from 0.1.1 the reducer leaves alone what a codemode script runs."""
    return any("parentToolCallId" in text for text in _texts_of(sources, "reducer"))


# Parts of SoL-Pi's error messages. Since Pi 0.87 OCC raises the first although the run goes on.
HARMLESS_ERROR = "continuation did not start"
NO_SESSION_ERROR = "persistent"

UPSTREAM_REPOSITORY = "github.com/NVlabs/SoL-Pi"
# By the start of the commit.
_RELEASES = {"f0e6c4ca": "first release", "21956803": "0.1.1"}
# Another extension in the same repository, which has none of the four mechanisms' config.
SECOND_PACKAGE = "sol-pi-v2"


def release_of(commit: str | None) -> str | None:
    return _RELEASES.get((commit or "")[:8])
