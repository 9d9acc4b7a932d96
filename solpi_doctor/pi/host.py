"""Everything that files say about how Pi would start in this project."""

from dataclasses import dataclass

from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.flags import PiFlags, parse_flags
from solpi_doctor.pi.inventory import Extension, Inventory, loose_extensions, take_inventory
from solpi_doctor.pi.locations import Locations, locate_for
from solpi_doctor.pi.manifest import texts_at
from solpi_doctor.pi.merged_settings import Settings, settings_in_effect
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.packages import ListedPackage, Scope, listed_in, with_states
from solpi_doctor.pi.settings import SettingsFile, read_settings
from solpi_doctor.pi.target import Target
from solpi_doctor.pi.trust import Trust, decide_trust
from solpi_doctor.pi.versions import CACHES_EACH_GIT_REF, at_least
from solpi_doctor.system.drafts import AS_ON_DISK, Drafts

BUILTIN_PREFIX = "builtin:"


@dataclass(frozen=True)
class Host:
    """Holds raw settings, for the stage. Reports get the facts that its methods derive."""

    pi: PiExecutable | None
    locations: Locations
    flags: PiFlags
    builtin_flags: tuple[str, ...]
    files: dict[Scope, SettingsFile]
    trust: Trust
    listed: tuple[ListedPackage, ...]
    loose: tuple[Extension, ...]
    drafts: Drafts
    global_folders: dict[str, str] | None = None

    @property
    def files_in_effect(self) -> list[SettingsFile]:
        """The settings that a Pi reads when it cannot ask about trust."""
        return [self.files[scope] for scope in self.scopes(self.trust.headless)]

    @property
    def folders_in_effect(self) -> list[str]:
        """Where those settings lie, with the resources of their scopes."""
        return [self.locations.base(scope) for scope in self.scopes(self.trust.headless)]

    @property
    def npm_command(self) -> list[str] | None:
        files = self.files_in_effect
        named = (
            texts_at(file.values, "npmCommand") for file in files if "npmCommand" in file.values
        )
        return next(named, None) or None

    def packages(self, trusted: bool) -> list[ListedPackage]:
        flagged = [entry for entry in self.listed if entry.scope == "temporary"]
        in_settings = [entry for entry in self.listed if entry.scope in self.scopes(trusted)]
        return with_states(flagged) + with_states(in_settings, self.global_folders)

    def inventory(self, trusted: bool) -> Inventory:
        return take_inventory(
            self.packages(trusted),
            [extension for extension in self.loose if extension.scope in self.scopes(trusted)],
            flags_only="--no-extensions" in self.flags.switches,
        )

    def settings(self) -> Settings:
        maybe_read = (self.files[scope] for scope in self.scopes(self.trust.answer != "no"))
        broken = (*(file.broken for file in maybe_read), self.trust.broken_store)
        return settings_in_effect(self.files_in_effect, tuple(filter(None, broken)), self.drafts)

    @staticmethod
    def scopes(trusted: bool) -> tuple[Scope, ...]:
        return ("project", "user") if trusted else ("user",)


def read_host(target: Target, pi: PiExecutable | None, drafts: Drafts = AS_ON_DISK) -> Host:
    locations, version = locate_for(target, pi, drafts), pi.version if pi else None
    flags, given = parse_flags(target.pi_flags)
    files = {
        scope: read_settings(
            locations.settings_path(scope), version, drafts, is_project=scope == "project"
        )
        for scope in Host.scopes(trusted=True)
    }
    builtin = [spelled for spelled in given if spelled.startswith(BUILTIN_PREFIX)]
    listed = [
        _from_flag(spelled, locations, version) for spelled in given if spelled not in builtin
    ]
    loose = []
    for scope, file in files.items():
        listed += listed_in(file, scope, locations)
        loose += loose_extensions(file, scope, locations)
    default_trust = files["user"].values.get("defaultProjectTrust")
    return Host(
        pi=pi,
        locations=locations,
        flags=flags,
        builtin_flags=tuple(builtin),
        files=files,
        trust=decide_trust(locations, flags.approve, default_trust, version, drafts),
        drafts=drafts,
        global_folders=None if target.global_packages is None else dict(target.global_packages),
        listed=tuple(listed),
        loose=tuple(loose),
    )


def _from_flag(spelled: str, locations: Locations, pi_version: str | None) -> ListedPackage:
    source = parse_source(spelled, locations.project)
    by_ref = at_least(pi_version, CACHES_EACH_GIT_REF)
    folder = source.cache_folder(locations.agent_dir, by_ref=by_ref)
    return ListedPackage(spelled, "temporary", source, folder)
