"""All that is known of an install: what its files say, and what the staged Pi showed."""

import re

from pydantic import Field

from solpi_doctor.history.facts import History
from solpi_doctor.install.calls import CallOutcome
from solpi_doctor.install.changes import Change, SetKey
from solpi_doctor.install.claims import Claims
from solpi_doctor.install.config_facts import ConfigFacts
from solpi_doctor.install.costs import Costs
from solpi_doctor.install.losses import Losses
from solpi_doctor.install.machine import Machine
from solpi_doctor.install.probe import Loaded, Probe, ShellMatch
from solpi_doctor.install.requests import Requests
from solpi_doctor.install.sources import Sources
from solpi_doctor.install.trial import Trial
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.flags import PiFlags
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.merged_settings import Settings
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.solpi.config.file import MECHANISMS

# The last part of a source, before any version. A folder above it may have that name too.
_NAMES_SOLPI = re.compile(r"(?i)(?:^|[/\\:])sol-pi(?:[-.@#][^/\\]*|/tree/.*)?[/\\]?$")


class InstallFacts(ConfigFacts):
    platform: str = "linux"
    toolchain: Toolchain
    flags: PiFlags
    settings: Settings
    # The extensions that an untrusted project would add.
    withheld: tuple[Extension, ...] = ()
    # How this install differs from the one on disk.
    assumed: tuple[Change, ...] = Field(default=(), exclude=True)
    machine: Machine = Field(default_factory=Machine)
    sources: Sources = Field(default_factory=Sources)
    probe: Probe
    claims: Claims = Field(default_factory=Claims)
    requests: Requests = Field(default_factory=Requests)
    losses: Losses = Field(default_factory=Losses)
    costs: Costs = Field(default_factory=Costs)
    # Of a candidate: its author's calls, and its bash under shell settings that only others have.
    calls: tuple[CallOutcome, ...] = Field(default=(), exclude=True)
    bash_for_others: ShellMatch | None = Field(default=None, exclude=True)
    trials: tuple[Trial, ...] = ()
    # The long form plays them again under --no-session.
    trials_without_session: tuple[Trial, ...] = ()
    # With no live answer: the tools that each extension's source seems to claim.
    suspected: tuple[Loaded, ...] = ()
    # None where it was not read, as in an old bundle.
    history: History | None = None
    # What --with-solpi or --without-solpi said.
    with_solpi: bool | None = None
    # Whether a recent log or an unlisted copy shows that SoL-Pi was in use.
    has_solpi_traces: bool | None = None

    @property
    def expects_solpi(self) -> bool:
        return self._has_sign_of_solpi() if self.with_solpi is None else self.with_solpi

    @property
    def command_target(self) -> CommandTarget:
        pi = self.toolchain.pi if self.toolchain.pi_asked_for else None
        flags = self.flags.forwarded()
        for package in self.inventory.packages:
            if package.scope == "temporary":
                flags += ["-e", package.source]
        path = pi.path if pi else None
        return CommandTarget(self.locations, self.platform, path, tuple(flags), self.with_solpi)

    def _has_sign_of_solpi(self) -> bool:
        configs = self.configs
        has_config = configs.project.exists or configs.user.exists
        names = [
            *(package.source for package in self.inventory.packages),
            *(root.name or "" for wrong in self.sources.misplaced for root in wrong.roots),
        ]
        is_listed = any(map(_NAMES_SOLPI.search, names))
        others = (self.copies, configs.misplaced, configs.dangling, self.has_solpi_traces)
        return has_config or is_listed or any(others)

    def is_solpi(self, path: str | None) -> bool:
        extensions = (copy.extension for copy in self.copies)
        return any(path in (extension.path, extension.real_path) for extension in extensions)

    @property
    def mechanisms_on(self) -> list[str]:
        return [key for key in MECHANISMS if self.is_on(key)]

    def is_on(self, mechanism: str) -> bool:
        return bool((self.config or {}).get(mechanism))

    def is_assumed_on(self, mechanism: str) -> bool:
        """Whether it is on only for this run, and off in the user's own file."""
        turned_on = (change for change in self.assumed if isinstance(change, SetKey))
        return any((change.keys, change.value) == ((mechanism,), True) for change in turned_on)

    def others_with_hook(self, event: str) -> list[str]:
        """The user's extensions, other than SoL-Pi, that handle this event."""
        others = (loaded for loaded in self.probe.extensions or () if not loaded.builtin)
        return [
            loaded.path
            for loaded in others
            if event in loaded.hooks and not self.is_solpi(loaded.path)
        ]
