"""`check-config`: is this sol-pi.json valid, and what takes effect?"""

from solpi_doctor.checks.config.all_enabled import InEffect
from solpi_doctor.checks.config.config_choice import summarise_config
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import for_check_config
from solpi_doctor.install.config_facts import ConfigFacts
from solpi_doctor.pi.target import Target
from solpi_doctor.report.check_config import CheckConfigReport
from solpi_doctor.report.config_summary import ConfigSummary
from solpi_doctor.solpi.config.choice import read_configs, started_before_change
from solpi_doctor.solpi.config.file import ConfigFile, effective_config, read_config
from solpi_doctor.solpi.copies import find_copies

__all__ = ["check_config"]


def check_config(
    target: Target,
    config: str | None = None,
    *,
    require_all_enabled: bool = False,
    schema: str | None = None,
) -> CheckConfigReport:
    """Judge `config` as upstream would, or the effective file as the installed SoL-Pi would."""
    facts: ConfigFile | ConfigFacts
    file: ConfigFile | None
    if config is None:
        facts = _read_facts(target, schema)
        file = facts.config_file
        summary = summarise_config(facts.configs, facts.trust, facts.dialect)
    else:
        facts = file = read_config(config, schema)
        summary = ConfigSummary.of("explicit", file, effective_config(file), "it was named")
    policy = for_check_config(
        is_named=config is not None,
        require_all_enabled=require_all_enabled,
        with_solpi=target.with_solpi,
    )
    findings = diagnose(facts, InEffect(summary.effective_config, file), policy=policy)
    refused = file is not None and file.is_refused_by_schema
    return CheckConfigReport(**dict(summary), findings=tuple(findings), refused_by_schema=refused)


def _read_facts(target: Target, schema: str | None) -> ConfigFacts:
    # One named file needs none of this, and a pre-commit hook should not wait for it to load.
    from solpi_doctor.examine.reading import read
    from solpi_doctor.pi.executables import chosen_pi
    from solpi_doctor.pi.host import read_host

    setup = read(target)
    host = read_host(setup.target, chosen_pi(target.pi), setup.drafts)
    configs = read_configs(host.locations, schema, setup.drafts)
    inventory = host.inventory(host.trust.headless)
    return ConfigFacts(
        locations=host.locations,
        trust=host.trust,
        inventory=inventory,
        copies=() if schema else find_copies(inventory.loading),
        configs=configs,
        stale_pis=started_before_change(host.locations, *configs.chosen(host.trust.headless)),
    )
