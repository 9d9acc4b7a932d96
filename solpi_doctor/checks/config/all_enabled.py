"""`check-config --require-all-enabled`."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from solpi_doctor.catalogue.finding import Finding, Location, write_this
from solpi_doctor.catalogue.reasons.config import MECHANISM_DISABLED
from solpi_doctor.checks.registry import check
from solpi_doctor.solpi.config.file import MECHANISMS, ConfigFile


class InEffect(NamedTuple):
    # None when SoL-Pi rejects the file.
    values: dict[str, Any] | None
    file: ConfigFile | None


@check("all-enabled")
def check_all_enabled(config: InEffect) -> Iterator[Finding]:
    values, file = config
    for key in MECHANISMS:
        if values and not values[key]:
            yield MECHANISM_DISABLED.finding(
                key,
                f"{key} is off, and --require-all-enabled was given.",
                write_this("Set this in sol-pi.json:", f'"{key}": true'),
                location=Location(path=file.path, line=file.lines.get(key)) if file else None,
            )
