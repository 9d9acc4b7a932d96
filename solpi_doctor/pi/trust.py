"""Whether Pi trusts the project, decided in the order that Pi decides it."""

import os
from pathlib import Path
from typing import Literal

from solpi_doctor.pi import versions
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.settings import BrokenFile, read_pi_file
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts
from solpi_doctor.system.files import upwards
from solpi_doctor.system.json.file import JsonFile, JsonProblem
from solpi_doctor.system.model import Frozen

TRUST_STORE = "trust.json"
SKILLS_FOLDER = os.path.join(".agents", "skills")
# Pi renames `commands` to `prompts` before it looks.
_GUARDED = (
    "settings.json", "extensions", "skills", "prompts", "commands", "themes", "SYSTEM.md",
    "APPEND_SYSTEM.md",
)  # fmt: skip

Answer = Literal["yes", "no", "ask"]
Ground = Literal["flag", "nothing-guarded", "extension", "saved", "default", "session"]


class Trust(Frozen):
    # An interactive Pi asks; a headless one takes "ask" for no.
    answer: Answer
    ground: Ground
    guarded: tuple[str, ...] = ()
    saved: bool | None = None
    saved_for: str | None = None
    broken_store: BrokenFile | None = None

    @property
    def headless(self) -> bool:
        return self.answer == "yes"


def store_path(locations: Locations) -> str:
    return os.path.join(locations.agent_dir, TRUST_STORE)


def decide_trust(
    locations: Locations,
    approve: bool | None,
    default: object,
    pi_version: str | None,
    drafts: Drafts = AS_ON_DISK,
) -> Trust:
    store = read_pi_file(store_path(locations), pi_version, drafts)
    problem = _problem_of(store)
    saved_for, saved = _nearest_decision({} if problem else store.value, locations, pi_version)
    guarded = tuple(filter(drafts.exists, _guarded_paths(locations, pi_version)))
    answer, ground = _decision(approve, saved, bool(guarded), default, pi_version)
    return Trust(
        answer=answer,
        ground=ground,
        guarded=guarded,
        saved=saved,
        saved_for=saved_for,
        broken_store=BrokenFile(path=store_path(locations), problem=problem) if problem else None,
    )


def _decision(
    approve: bool | None,
    saved: bool | None,
    is_guarded: bool,
    default: object,
    pi_version: str | None,
) -> tuple[Answer, Ground]:
    if approve is not None:
        return ("yes" if approve else "no"), "flag"
    if saved:
        return "yes", "saved"
    heeds_distrust = is_guarded or versions.at_least(pi_version, versions.HONOURS_SAVED_DISTRUST)
    if saved is False and heeds_distrust:
        return "no", "saved"
    if not is_guarded:
        return "yes", "nothing-guarded"
    if default == "always":
        return "yes", "default"
    return ("no" if default == "never" else "ask"), "default"


def _problem_of(store: JsonFile) -> JsonProblem | None:
    if not store.exists or store.problem:
        return store.problem
    if not isinstance(store.value, dict):
        return JsonProblem(kind="invalid", cause="it is not a JSON object")
    for key, value in store.value.items():
        if value is not None and not isinstance(value, bool):
            return store.problem_at((key,), "a decision is not true, false or null")
    return None


def _nearest_decision(
    store: dict[str, bool | None] | None, locations: Locations, pi_version: str | None
) -> tuple[str | None, bool | None]:
    decisions = {key: value for key, value in (store or {}).items() if value is not None}
    normalises = versions.at_least(pi_version, versions.NORMALISES_TRUST_KEYS)

    def compared(key: str) -> str:
        path = os.path.normpath(os.path.join(locations.project, key))
        return os.path.normcase(path) if normalises else key

    decisions = {compared(key): value for key, value in reversed(decisions.items())}
    for folder in map(str, upwards(locations.project)):
        if compared(folder) in decisions:
            return folder, decisions[compared(folder)]
    return None, None


def _guarded_paths(locations: Locations, pi_version: str | None) -> list[str]:
    paths = [os.path.join(locations.project_dir, name) for name in _GUARDED]
    if versions.at_least(pi_version, versions.HAS_MCP):
        paths.append(os.path.join(locations.project_dir, "mcp.json"))
    home = Path(os.path.realpath(locations.home))
    for folder in upwards(locations.project):
        if folder != home:
            paths.append(str(folder / SKILLS_FOLDER))
    return paths
