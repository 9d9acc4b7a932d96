"""The changes to SoL-Pi's config that the gates and the trials make, on the stage alone."""

from solpi_doctor.install.changes import Change, SetKey, WriteFile
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.solpi.config.choice import config_path
from solpi_doctor.solpi.config.file import MECHANISMS


def config_in_effect(facts: InstallFacts) -> str:
    """The place that SoL-Pi reads: the project's if that has the file, or else the user's."""
    scope, _ = facts.configs.chosen(facts.trust.headless)
    return config_path(facts.locations, "project" if scope == "project" else "user")


def has_usable_config(facts: InstallFacts) -> bool:
    return facts.config_file is not None and facts.config is not None


def all_mechanisms_on(facts: InstallFacts) -> list[Change]:
    place = config_in_effect(facts)
    changes: list[Change] = []
    if not has_usable_config(facts):
        changes.append(WriteFile(file=place, text='{"version": 1}\n'))
    for key in MECHANISMS:
        if not (has_usable_config(facts) and facts.is_on(key)):
            changes.append(SetKey(file=place, keys=(key,), value=True))
    return changes
