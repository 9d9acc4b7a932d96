"""The part of an install's facts that decides which SoL-Pi loads, and with what config."""

from typing import Any

from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.processes import RunningPi
from solpi_doctor.pi.trust import Trust
from solpi_doctor.solpi.config.choice import Configs
from solpi_doctor.solpi.config.file import ConfigFile, effective_config
from solpi_doctor.solpi.config.forks import UPSTREAM, Dialect
from solpi_doctor.solpi.copies import SolPiCopy
from solpi_doctor.system.model import Frozen


class ConfigFacts(Frozen):
    locations: Locations
    trust: Trust
    inventory: Inventory
    # Every SoL-Pi that was found, whether it loads or not.
    copies: tuple[SolPiCopy, ...] = ()
    configs: Configs
    stale_pis: tuple[RunningPi, ...] = ()

    @property
    def loading_copies(self) -> list[SolPiCopy]:
        loading = {extension.path for extension in self.inventory.loading}
        return [copy for copy in self.copies if copy.extension.path in loading]

    @property
    def solpi(self) -> SolPiCopy | None:
        """The copy that gets the tools."""
        return next(iter(self.loading_copies), None)

    @property
    def dialect(self) -> Dialect:
        return self.solpi.dialect if self.solpi else UPSTREAM

    @property
    def config_file(self) -> ConfigFile | None:
        return self.configs.chosen(self.trust.headless)[1]

    @property
    def config(self) -> dict[str, Any] | None:
        """None when SoL-Pi rejects the file."""
        return effective_config(self.config_file, self.dialect)
