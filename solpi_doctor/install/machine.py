"""Facts about the parts of the machine that the stage replaces."""

from typing import Literal

from pydantic import Field

from solpi_doctor.pi.model_files import ModelFileFault
from solpi_doctor.pi.settings import BrokenFile, Place
from solpi_doctor.pi.shell import Shell
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.writable import Unwritable


class Model(Frozen):
    provider: str
    id: str
    api: str = ""

    @property
    def name(self) -> str:
        return f"{self.provider}/{self.id}"


class ModelChoice(Frozen):
    """What the user's Pi would make of its model flags and settings."""

    picked: Model | None = None
    # Why Pi exits on its model flags, in its own words.
    refusal: str | None = None
    # Why the model that was asked for is not picked, or cannot be called.
    obstacle: (
        Literal["no-provider", "unknown", "late", "no-login", "out-of-scope", "unknown-api"] | None
    ) = None
    # The provider of the model that was asked for.
    provider: str | None = None
    provider_is_known: bool = False
    provider_from_extension: bool = False
    # The extension that registers that provider, but only after Pi has chosen.
    registered_late_by: str | None = None
    has_any_login: bool = True
    # The providers that it has a login for. Only `compat` asks, so no bundle holds them.
    logins: tuple[str, ...] = Field(default=(), exclude=True)


class TokenSetting(Frozen):
    tokens: int
    keys: tuple[str, ...]
    place: Place


class SettingViolation(Frozen):
    """A value that the schema shipped with Pi rejects."""

    name: str
    place: Place


class SchemaViolations(Frozen):
    settings: tuple[SettingViolation, ...] = ()
    models: tuple[ModelFileFault, ...] = ()


class Machine(Frozen):
    """Each default means that the fact could not be had."""

    blocked_sessions: Unwritable | None = None
    # SoL-Pi's folder among the sessions.
    blocked_store: Unwritable | None = None
    session_dir_at: Place | None = None
    # Pi reads an untrusted project's sessionDir too.
    untrusted_crash: BrokenFile | None = None
    default_shell: Shell | None = None
    configured_shell: Shell | None = None
    file_faults: tuple[ModelFileFault, ...] = ()
    misfits: SchemaViolations = Field(default_factory=SchemaViolations)
    default_provider: str | None = None
    default_model: str | None = None
    default_model_at: Place | None = None
    model_scope_at: Place | None = None
    # Whether there is a variable or a file that Bedrock or Vertex could log in with.
    may_have_cloud_login: bool = True
    model_choice: ModelChoice | None = None
    # Set when that setting names a program that cannot be found.
    missing_npm_command_at: Place | None = None
    # For the model that Pi would pick, where that is known.
    keep_recent: TokenSetting | None = None
