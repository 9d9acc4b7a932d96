"""What each extension claims besides tools, and what Pi warned of."""

from solpi_doctor.system.model import Frozen


class Claimant(Frozen):
    path: str
    # One of Pi's own built-in extensions.
    builtin: bool = False
    commands: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    # In lower case, with the modifiers sorted.
    keys: tuple[str, ...] = ()


class Binding(Frozen):
    """One of Pi's actions on a key, by default or by the user's keybindings.json."""

    action: str
    # Pi lets no extension have a key of this action.
    reserved: bool
    other_keys: tuple[str, ...] = ()


class Key(Frozen):
    """A key that some extension claims."""

    key: str
    # As the first extension that claims it spells it.
    written: str | None = None
    # None when Pi keeps the key for itself.
    winner: str | None = None
    bindings: tuple[Binding, ...] = ()

    @property
    def name(self) -> str:
        return self.written or self.key


class ProviderOverride(Frozen):
    provider: str
    # The name of a field of the provider's config, or "all".
    field: str
    loser: str
    winner: str


class Provenance(Frozen):
    """Where an extension's code comes from, however Pi came to load it."""

    path: str
    # The nearest package.json that has a name, and the file's place below it.
    package: str | None = None
    version: str | None = None
    root: str | None = None
    entry: str | None = None
    # An earlier extension whose file has the same name and the same bytes.
    same_file_as: str | None = None


class Claims(Frozen):
    """Each default means that the fact could not be had."""

    # In load order.
    claimants: tuple[Claimant, ...] | None = None
    # Of the names that extensions claim, those that Pi has itself.
    pis_commands: tuple[str, ...] | None = None
    pis_flags: tuple[str, ...] | None = None
    keys: tuple[Key, ...] | None = None
    provider_overrides: tuple[ProviderOverride, ...] = ()
    provenances: tuple[Provenance, ...] | None = None
    warnings: tuple[str, ...] = ()
