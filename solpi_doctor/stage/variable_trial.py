"""Whether a variable that the stage leaves out would stop Pi: a bare Pi is started with it."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from solpi_doctor.pi.source.resolution import find_package
from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.short_run import Ending, run_to_end

# With no input, Pi exits as soon as it is ready.
_BARE = ("--offline", "--mode", "rpc", "--no-session", "--no-extensions")
_NOT_FOUND = re.compile(r"Cannot find (?:module|package) '([^'\0]+)'")


class VariableVerdict(NamedTuple):
    broken: tuple[str, ...] = ()
    untried: tuple[str, ...] = ()


def try_variables(
    stage: Stage,
    command: Sequence[str],
    environment: Mapping[str, str],
    risky: Mapping[str, str],
    timeout: float,
) -> VariableVerdict:
    clean = {name: value for name, value in environment.items() if name not in risky}

    def start_with(names: Iterable[str]) -> Ending:
        variables = clean | {name: environment.get(name, risky[name]) for name in names}
        return run_to_end(stage, [*command, *_BARE], timeout, cwd=stage.project, env=variables)

    together = start_with(risky)
    if together.status == 0 or start_with(()).status != 0:
        return VariableVerdict()
    failures = {}
    for name in risky if len(risky) > 1 else ():
        if (ending := start_with([name])).status != 0:
            failures[name] = ending
    failures = failures or dict.fromkeys(risky, together)
    untried = tuple(name for name, ending in failures.items() if _is_stages_fault(stage, ending))
    return VariableVerdict(tuple(name for name in failures if name not in untried), untried)


def _is_stages_fault(stage: Stage, ending: Ending) -> bool:
    """A preload may want to write, or be or read a file of the real project or home."""
    if ending.was_denied:
        return True
    for path in re.findall(re.escape(str(stage.root)) + r"[^\s'\":,]*", ending.output):
        if not os.path.exists(path) and os.path.exists(stage.unstaged(path)):
            return True
    missing = _NOT_FOUND.search(ending.output)
    return missing is not None and _is_in_project(missing[1], stage.real.project)


def _is_in_project(module: str, project: str) -> bool:
    if module.startswith("."):
        return any(os.path.exists(os.path.join(project, module + end)) for end in ("", ".js"))
    package = re.match(r"(@[^/]+/)?[^/\\:]+", module)
    return package is not None and find_package(package[0], project) is not None
