"""The exact steps that several findings share."""

from collections.abc import Sequence
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Cost, Remedy, run_this
from solpi_doctor.checks.common.from_changes import (
    by_filtering,
    by_merging,
    by_removing,
    package_command,
)
from solpi_doctor.checks.common.naming import (
    candidate_folders,
    extensions_of,
    is_candidates,
    name_of,
    package_at,
    spelled,
)
from solpi_doctor.checks.common.references import bare_name, culprit_of, loose_name
from solpi_doctor.install.changes import (
    Change,
    DisableExtension,
    FileEdit,
    MendSyntax,
    RemovePackage,
    SetKey,
)
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.switches import TOOL_SWITCHES
from solpi_doctor.install.turning_off import package_of, turning_off
from solpi_doctor.pi.actions import FindCulprit, Run
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.settings import Place
from solpi_doctor.solpi.known_bugs import UPSTREAM_REPOSITORY
from solpi_doctor.system.secrets import REDACTED
from solpi_doctor.system.text import printable


def turn_off(
    facts: InstallFacts, path: str, lead: str = "To turn that extension off", *, mend: str = ""
) -> Remedy:
    """Keeps this one file from loading. Its package, and that package's other files, stay.

    A candidate's author is told to `mend` it instead.
    """
    if own := for_the_author(facts, path, mend):
        return own
    extension = facts.inventory.find(path)
    if extension is None:
        return Remedy(text=f"{lead}, remove {printable(path)}.", cost="uninstall")
    package = package_of(extension, facts.inventory)
    change = turning_off(extension, facts.inventory, facts.locations)
    is_whole = package is not None and len(extensions_of(facts, package)) == 1
    cost: Cost = "filter-package" if is_whole else "filter-file"
    return _how_to_turn_off(extension, package, change, lead).but(
        changes=(change,),
        cost=cost,
        loses=f"{name_of(facts, path)} no longer loads",
        takes_from=(extension.path,),
    )


def for_the_author(facts: InstallFacts, path: str, mend: str = "") -> Remedy | None:
    """None unless the file is a candidate's. `mend` is a clause that says what to change."""
    if not is_candidates(facts, path):
        return None
    code = f"Correct the code of {printable(PurePath(path).name)}, or of what it calls"
    return Remedy(text=f"{code}: {printable(mend)}." if mend else f"{code}.")


def update_or_turn_off(facts: InstallFacts, path: str) -> Remedy:
    return turn_off(facts, path, "Update it. To turn it off")


def uninstall(facts: InstallFacts, path: str, lead: str = "To remove it") -> list[Remedy]:
    """Empty for an extension that no listed package brings."""
    package = package_at(facts, path)
    if package is None or package.scope == "temporary" or package.path in candidate_folders(facts):
        return []
    removal = by_removing(facts, lead, package).but(
        cost="uninstall",
        loses=f"{printable(culprit_of(facts, path).name)} is uninstalled",
        takes_from=tuple(extension.path for extension in extensions_of(facts, package)),
    )
    return [removal]


def own_switch(facts: InstallFacts, path: str, tools: Sequence[str]) -> Remedy | None:
    """The extension's own setting for leaving these tools alone, if it is known to have one."""
    package = package_at(facts, path)
    name = (package.name or bare_name(package)) if package else loose_name(path)
    switch = TOOL_SWITCHES.get(name)
    if switch is None or not switch.tools.issuperset(tools):
        return None
    file = str(PurePath(facts.locations.agent_dir, switch.file))
    listed = " and ".join(tools)
    return by_merging(
        f"To have {name} leave {listed} alone, merge this into {printable(file)}:",
        [SetKey(file=file, keys=(switch.section, tool), value=False) for tool in tools],
    ).but(
        cost="own-switch",
        loses=f"{name} no longer {switch.verb} {listed}",
        takes_from=(path,),
    )


def give_up(
    facts: InstallFacts, path: str, tools: Sequence[str], lead: str = "To turn that extension off"
) -> list[Remedy]:
    """The ways to end an extension's claim on these tools, the cheapest first."""
    if own := for_the_author(facts, path, f"leave {' and '.join(tools)} alone"):
        return [own]
    switch, off = own_switch(facts, path, tools), turn_off(facts, path, lead)
    return [switch, off] if switch else [off]


def at_once(remedies: Sequence[Remedy], lead: str) -> Remedy:
    """Several remedies that clear a finding only together."""
    if len(remedies) == 1:
        return remedies[0]
    changes = tuple(change for remedy in remedies for change in remedy.changes)
    is_exact = all(remedy.changes for remedy in remedies)
    texts = dict.fromkeys(remedy.text for remedy in remedies)
    steps = "; ".join(map(printable, map(in_words, changes)))
    return Remedy(
        text=f"{lead}: {steps}." if is_exact else " ".join(texts),
        actions=tuple(action for remedy in remedies for action in remedy.actions),
        changes=changes if is_exact else (),
        cost=max(remedies, key=lambda remedy: remedy.rank).cost,
        loses="; ".join(remedy.loses for remedy in remedies if remedy.loses),
        takes_from=tuple(loser for remedy in remedies for loser in remedy.takes_from),
    )


def for_them_all(ways_of_each: Sequence[Sequence[Remedy]], lead: str) -> list[Remedy]:
    """A lone extension keeps all its ways. Of several, the first way of each is taken at once."""
    if len(ways_of_each) == 1:
        return list(ways_of_each[0])
    return [at_once([ways[0] for ways in ways_of_each], lead)]


def in_words(change: Change) -> str:
    return f"{change.words()} in {change.file}" if isinstance(change, FileEdit) else change.words()


def set_false(facts: InstallFacts, key: str, lead: str = "To do without the mechanism") -> Remedy:
    file = facts.config_file
    remedy = Remedy(
        text=f'{lead}, set "{key}": false (sol-pi.json).',
        cost="mechanism-off",
        loses=f"{key} is off",
        takes_from=(key,),
    )
    if facts.is_assumed_on(key):
        return remedy.but(text=f'{lead}, leave "{key}" off in sol-pi.json.')
    if file is None:
        return remedy
    where = spelled(Place(path=file.path, line=file.lines.get(key)))
    return remedy.but(
        text=f'{lead}, set "{key}": false ({where}).',
        changes=(SetKey(file=file.path, keys=(key,), value=False),),
    )


def find_culprit(lead: str = "To find the cause, run:") -> Remedy:
    return run_this(lead, FindCulprit())


def mend_syntax(path: str, text: str) -> Remedy:
    return Remedy(text=text, changes=(MendSyntax(file=path),))


def update_solpi(facts: InstallFacts) -> Remedy:
    """A bare `pi update` would update Pi alone, which can bring out a bug of this SoL-Pi."""
    copy = facts.solpi
    if copy is None:
        install = package_command(facts, "install", f"git:{UPSTREAM_REPOSITORY}", "user")
        return run_this("Install the current SoL-Pi:", install)
    holders = (package for package in facts.inventory.packages if package.path == copy.root)
    by_hand = Remedy(text=f"Update SoL-Pi: put 0.1.1 or later at {printable(copy.root)}.")
    checkout = copy.root if copy.commit else None
    return update_package(facts, next(holders, None), checkout, "Update SoL-Pi") or by_hand


def update_package(
    facts: InstallFacts, package: Package | None, checkout: str | None, lead: str
) -> Remedy | None:
    """By Pi where Pi fetched it, or else by git in its checkout. None if no command can."""
    if package is None or package.kind == "local" or package.scope == "temporary":
        if not checkout:
            return None
        return run_this(f"{lead}:", Run(("git", "-C", checkout, "pull", "--ff-only")))
    pin = parse_source(package.source, "").wanted
    if not pin and REDACTED in package.source:
        return Remedy(text=f"{lead}: run `pi update` with its source.")
    if not pin:
        return run_this(f"{lead}:", package_command(facts, "update", package.source, package.scope))
    # For a pinned source, `pi update` only says that it is up to date.
    unpinned = package.source.rpartition(pin)[0].removesuffix("/tree/").rstrip("@#")
    if REDACTED in unpinned:
        return Remedy(text=f"{lead}: run `pi install` with its source, less the pin.")
    command = package_command(facts, "install", unpinned, package.scope)
    return run_this(f"{lead}, which drops its pin:", command)


def _how_to_turn_off(
    extension: Extension, package: Package | None, change: Change, lead: str
) -> Remedy:
    if isinstance(change, DisableExtension):
        return by_filtering(lead, change, package)
    if isinstance(change, RemovePackage):
        where = spelled(extension.listed_at or Place(path=change.file))
        return Remedy(text=f"{lead}, delete its entry at {where}. The file itself stays.")
    return Remedy(text=f"{lead}, start Pi without `-e` for {printable(extension.path)}.")
