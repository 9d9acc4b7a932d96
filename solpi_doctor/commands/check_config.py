"""`check-config`: is this sol-pi.json valid, and what takes effect?"""

from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, write_this
from solpi_doctor.catalogue.reasons.config import MECHANISM_DISABLED
from solpi_doctor.checks.common.isolation import run_check
from solpi_doctor.checks.solpi.config_file import check_config_file
from solpi_doctor.pi.target import Target
from solpi_doctor.report.check_config import CheckConfigReport
from solpi_doctor.report.config_summary import ConfigSummary
from solpi_doctor.solpi.config.file import MECHANISMS, ConfigFile, effective_config, read_config

__all__ = ["check_config"]


def check_config(
    target: Target,
    config: str | None = None,
    *,
    require_all_enabled: bool = False,
    schema: str | None = None,
) -> CheckConfigReport:
    """Judge `config` as upstream would, or the effective file as the installed SoL-Pi would."""
    file: ConfigFile | None
    if config is None:
        summary, file, findings = _effective(target, schema)
    else:
        file = read_config(config, schema)
        summary = ConfigSummary.of("explicit", file, effective_config(file), "it was named")
        findings = run_check(check_config_file, file)
    if require_all_enabled:
        findings += run_check(_disabled, summary, file)
    refused = file is not None and file.is_refused_by_schema
    return CheckConfigReport(**dict(summary), findings=tuple(findings), refused_by_schema=refused)


def _effective(
    target: Target, schema: str | None
) -> tuple[ConfigSummary, ConfigFile | None, list[Finding]]:
    # One named file needs none of this, and a pre-commit hook should not wait for it to load.
    from solpi_doctor.checks.host.pi_settings import check_broken_files
    from solpi_doctor.checks.solpi import config_choice
    from solpi_doctor.examine.reading import read
    from solpi_doctor.pi.executables import chosen_pi
    from solpi_doctor.pi.host import read_host
    from solpi_doctor.solpi.config.choice import read_configs, started_before_change
    from solpi_doctor.solpi.config.forks import UPSTREAM
    from solpi_doctor.solpi.copies import find_copies

    setup = read(target)
    host = read_host(setup.target, chosen_pi(target.pi), setup.drafts)
    trust, configs = host.trust, read_configs(host.locations, schema, setup.drafts)
    copies = () if schema else find_copies(host.inventory(trust.headless).loading)
    dialect = copies[0].dialect if copies else UPSTREAM
    scope, file = configs.chosen(trust.headless)
    stale = started_before_change(host.locations, scope, file)
    findings = [
        *run_check(config_choice.check_config_choice, configs, trust, host.locations, dialect),
        *run_check(config_choice.check_restart, stale, file),
    ]
    if trust.broken_store and configs.project.exists:
        findings += run_check(check_broken_files, [trust.broken_store])
    return config_choice.summarise_config(configs, trust, dialect), file, findings


def _disabled(summary: ConfigSummary, file: ConfigFile | None) -> Iterator[Finding]:
    values = summary.effective_config
    for key in MECHANISMS:
        if values and not values[key]:
            yield MECHANISM_DISABLED.finding(
                key,
                f"{key} is off, and --require-all-enabled was given.",
                write_this("Set this in sol-pi.json:", f'"{key}": true'),
                location=Location(path=file.path, line=file.lines.get(key)) if file else None,
            )
