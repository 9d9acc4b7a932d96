"""Which config takes effect, as `check-config` and `doctor` both report it."""

from typing import Any, Self

from solpi_doctor.solpi.config.choice import ConfigScope
from solpi_doctor.solpi.config.file import MECHANISMS, ConfigFile
from solpi_doctor.system.model import Frozen


class OtherConfig(Frozen):
    """The file that a headless Pi does not read."""

    config: str
    effective_config: dict[str, Any] | None
    would_set: dict[str, Any]
    used_if_trust_is_granted: bool


class ConfigSummary(Frozen):
    """`effective_config` is null when SoL-Pi rejects the file, and runs with everything off."""

    config: str | None
    scope: ConfigScope
    scope_reason: str
    all_enabled: bool
    effective_config: dict[str, Any] | None
    other_config: OtherConfig | None = None

    @classmethod
    def of(
        cls, scope: ConfigScope, file: ConfigFile | None, effective: dict[str, Any] | None, why: str
    ) -> Self:
        return cls(
            config=file.path if file else None,
            scope=scope,
            scope_reason=why,
            all_enabled=all((effective or {}).get(key) for key in MECHANISMS),
            effective_config=effective,
        )
