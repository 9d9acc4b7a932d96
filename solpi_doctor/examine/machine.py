"""Looking at the real things that the stage replaces."""

import os
from collections.abc import Collection, Iterator
from typing import TYPE_CHECKING, Any

from solpi_doctor.install.machine import (
    Machine,
    Model,
    ModelChoice,
    SchemaViolations,
    SettingViolation,
    TokenSetting,
)
from solpi_doctor.pi import model_files, versions
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.locations import pi_path
from solpi_doctor.pi.manifest import text_at, value_at
from solpi_doctor.pi.merged_settings import LONGEST_SETTING, merged, place_in_effect
from solpi_doctor.pi.model_files import AUTH, MODELS, ModelFileFault
from solpi_doctor.pi.sessions.store import project_folder_name, sessions_folder
from solpi_doctor.pi.setting_shapes import is_count, spelled_keys
from solpi_doctor.pi.settings import BrokenFile, Place
from solpi_doctor.pi.shell import Shell, configured_shell, default_shell
from solpi_doctor.pi.shipped_schemas import schema_violations
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.storage import STORE
from solpi_doctor.system.programs import find_program
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened
from solpi_doctor.system.writable import Unwritable, unwritable

if TYPE_CHECKING:
    from solpi_doctor.stage.live import Run

_CLOUD_FOLDERS = ((".aws",), (".config", "gcloud"), ("AppData", "Roaming", "gcloud"))
_LONGEST_REFUSAL = 300


def machine_from_files(host: Host, toolchain: Toolchain) -> Machine:
    files = host.files_in_effect
    values = merged(files)
    provider, shell = _name(values, "defaultProvider"), text_at(values, "shellPath")
    sessions, store = _blocked_folders(host)
    return Machine(
        blocked_sessions=sessions,
        blocked_store=store,
        session_dir_at=_session_dir_place(host),
        untrusted_crash=_untrusted_crash(host),
        default_shell=default_shell(),
        configured_shell=configured_shell(shell, host.locations.project) if shell else None,
        file_faults=tuple(_file_faults(host, [provider] if provider else [])),
        default_provider=provider,
        default_model=_name(values, "defaultModel"),
        default_model_at=place_in_effect(files, "defaultModel"),
        model_scope_at=place_in_effect(files, "enabledModels"),
        missing_npm_command_at=_missing_npm_command(host, toolchain),
        may_have_cloud_login=_may_have_cloud_login(host.locations.home),
        keep_recent=_keep_recent(host, f"{provider}/{text_at(values, 'defaultModel')}"),
    )


def machine_as_seen(machine: Machine, run: "Run", host: Host) -> Machine:
    seen = run.record.answer.get("machine") if run.record else None
    if not seen:
        return machine
    machine = machine.but(
        default_shell=_as_tried(machine.default_shell, seen["shells"].get("default")),
        configured_shell=_as_tried(machine.configured_shell, seen["shells"].get("configured")),
    )
    if "choice" not in seen:
        return machine
    choice = _choice(seen["choice"], seen["providers"])
    named = [*seen["providers"], *filter(None, (machine.default_provider, choice.provider))]
    return machine.but(
        model_choice=choice,
        file_faults=tuple(_file_faults(host, named, seen["registryError"])),
        keep_recent=_keep_recent(host, choice.picked.name if choice.picked else ""),
    )


def read_schema_violations(host: Host, *, with_models: bool = False) -> SchemaViolations:
    """By the schemas that this Pi ships. A running Pi judges models.json itself."""
    settings = tuple(
        SettingViolation(
            name=shortened(scrub(spelled_keys(keys)), LONGEST_SETTING), place=file.place(*keys)
        )
        for file in host.files_in_effect
        if file.values and not file.broken
        for keys in schema_violations(host.pi, "settings", file.values)
    )
    agent_dir = host.locations.agent_dir
    file = model_files.read_models(agent_dir, _version(host), host.drafts) if with_models else None
    if not file or not file.exists or file.problem:
        return SchemaViolations(settings=settings)
    keys = next(schema_violations(host.pi, "models", file.value), None)
    if keys is None:
        return SchemaViolations(settings=settings)
    path = os.path.join(agent_dir, MODELS)
    fault = model_files.models_violation(path, file, keys, "does not fit Pi's schema")
    return SchemaViolations(settings=settings, models=(fault,))


def _may_have_cloud_login(home: str) -> bool:
    folders = (os.path.join(home, *parts) for parts in _CLOUD_FOLDERS)
    has_variable = any(name.startswith(("AWS_", "GOOGLE_", "GCLOUD_")) for name in os.environ)
    return has_variable or any(map(os.path.exists, folders))


def _version(host: Host) -> str | None:
    return host.pi.version if host.pi else None


def _name(values: dict[str, Any], key: str, limit: int = LONGEST_SETTING) -> str | None:
    text = text_at(values, key)
    return shortened(scrub(text), limit) if text else None


def _blocked_folders(host: Host) -> tuple[Unwritable | None, Unwritable | None]:
    if host.flags.no_session:
        return None, None
    locations = host.locations
    folder = sessions_folder(locations)
    if not locations.session_dir_override:
        folder = os.path.join(folder, project_folder_name(locations.project))
    if blocked := unwritable(folder):
        return blocked, None
    return None, unwritable(os.path.join(folder, STORE))


def _session_dir_place(host: Host) -> Place | None:
    """None when a flag, a variable or nothing at all chose the folder."""
    locations = host.locations
    for file in (host.files[scope] for scope in host.scopes(trusted=True)):
        if spelled := text_at(file.source.value, "sessionDir"):
            is_chosen = pi_path(spelled, locations.project) == locations.session_dir_override
            return file.place("sessionDir") if is_chosen else None
    return None


def _missing_npm_command(host: Host, toolchain: Toolchain) -> Place | None:
    path = toolchain.invocation.variables.get("PATH") if toolchain.invocation else None
    if not host.npm_command or find_program(host.npm_command[0], path):
        return None
    return place_in_effect(host.files_in_effect, "npmCommand")


def _untrusted_crash(host: Host) -> BrokenFile | None:
    broken = host.files["project"].broken
    is_read = broken and any(shape.keys == ("sessionDir",) for shape in broken.shapes)
    return broken if is_read and host.trust.answer == "no" else None


def _file_faults(
    host: Host, providers: Collection[str], registry_error: str = ""
) -> Iterator[ModelFileFault]:
    agent_dir, version = host.locations.agent_dir, _version(host)
    auth = model_files.read_auth(agent_dir, version, host.drafts)
    yield from model_files.auth_faults(os.path.join(agent_dir, AUTH), auth, providers)
    path = os.path.join(agent_dir, MODELS)
    models = model_files.read_models(agent_dir, version, host.drafts)
    if fault := model_files.models_syntax_fault(path, models):
        yield fault
    elif models.exists:
        yield from model_files.faults_pi_reported(path, models, registry_error, providers)
    if versions.at_least(version, versions.HAS_MCP):
        folders = host.folders_in_effect
        yield from filter(None, (model_files.mcp_fault(folder, host.drafts) for folder in folders))


def _keep_recent(host: Host, model: str) -> TokenSetting | None:
    files = host.files_in_effect
    candidates: list[tuple[str, ...]] = [("compaction", "keepRecentTokens")]
    if versions.at_least(_version(host), versions.CHECKS_COMPACTION_SETTINGS):
        candidates.insert(0, ("compaction", "modelOverrides", model, "keepRecentTokens"))
    for keys in candidates:
        tokens: Any = value_at(merged(files), *keys)
        if is_count(tokens):
            place = place_in_effect(files, *keys)
            return TokenSetting(tokens=int(tokens), keys=keys, place=place) if place else None
    return None


def _as_tried(shell: Shell | None, outcome: str | None) -> Shell | None:
    if shell and not shell.fault and outcome in ("cannot-start", "fails"):
        return shell.but(fault=outcome)
    return shell


def _choice(seen: dict[str, Any], providers: list[str]) -> ModelChoice:
    model = seen.get("picked")
    picked = model and Model(**{key: _name(model, key) or "" for key in Model.model_fields})
    return ModelChoice(
        picked=picked,
        refusal=_name(seen, "refusal", _LONGEST_REFUSAL),
        obstacle=seen.get("obstacle"),
        provider=_name(seen, "provider"),
        provider_is_known=seen.get("provider") in providers,
        provider_from_extension=seen["fromExtension"],
        registered_late_by=seen.get("registeredLateBy"),
        has_any_login=seen["hasAnyLogin"],
        logins=tuple(map(scrub, seen.get("logins", ()))),
    )
