"""How findings name an extension, and the exact steps that several of them share."""

import json
from collections.abc import Sequence
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Cost, Culprit, Location, Remedy, run_this
from solpi_doctor.install.changes import (
    Change,
    DisableExtension,
    FileEdit,
    InstallCheckout,
    MendSyntax,
    RemovePackage,
    SetKey,
)
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.switches import TOOL_SWITCHES
from solpi_doctor.install.turning_off import entry_in, package_of, turning_off
from solpi_doctor.pi.inventory import Extension, Package
from solpi_doctor.pi.package_spec import parse_source
from solpi_doctor.pi.settings import Place
from solpi_doctor.solpi.known_bugs import UPSTREAM_REPOSITORY
from solpi_doctor.system.pasting import shell_of
from solpi_doctor.system.secrets import REDACTED
from solpi_doctor.system.text import printable, shell_word


def located(place: Place | None) -> Location | None:
    return Location(path=place.path, line=place.line, column=place.column) if place else None


def spelled(place: Place) -> str:
    return printable(f"{place.path}:{place.line}" if place.line else place.path)


def name_of(facts: InstallFacts, path: str) -> str:
    """A package by its name, with the file if it has several. A loose file by its path."""
    package = _package_at(facts, path)
    if package is None:
        return printable(path)
    name = package_name(facts, package)
    if len(_extensions_of(facts, package)) > 1:
        return printable(f"{name} ({entry_in(package.path, path)})")
    return printable(name)


def package_name(facts: InstallFacts, package: Package) -> str:
    """The short name, unless another package has it too."""
    name = _short_name(package)
    others = (other for other in facts.inventory.packages if other.path != package.path)
    return package.source if name in map(_short_name, others) else name


def culprit_of(facts: InstallFacts, path: str) -> Culprit:
    package = _package_at(facts, path)
    if package is None:
        return Culprit(name=_loose_name(path), path=path)
    return Culprit(name=package_name(facts, package), path=path, version=package.release)


def source_of(facts: InstallFacts, path: str) -> Location:
    """The line that makes Pi load this extension, or else its file."""
    extension = facts.inventory.find(path)
    return located(extension.listed_at if extension else None) or Location(path=path)


def why_earlier(first: Extension | None, second: Extension | None) -> str:
    if not first or not second:
        return "it loads first"
    if first.origin == "flag":
        return "an extension given with -e loads first"
    if first.origin != "package" and second.origin == "package":
        return "a loose extension loads before every package, whatever the order of the list"
    if first.scope != second.scope:
        return "a project's extensions load before the user's"
    return 'it comes earlier in "packages"' if first.origin == "package" else "it loads first"


def pi_command(facts: InstallFacts, *words: str, in_project: bool = False) -> str:
    """A command for the Pi and the profile that were diagnosed, from whatever folder."""
    locations, pi = facts.locations, facts.toolchain.pi
    program = pi.path if pi and facts.toolchain.pi_asked_for else "pi"
    shell = shell_of(facts.platform)
    command = shell.run(program, *words)
    if _has_own_profile(facts):
        command = shell.with_variable(locations.agent_dir_variable, locations.agent_dir, command)
    return shell.in_folder(locations.project, command) if in_project else command


def package_command(facts: InstallFacts, verb: str, source: str, scope: str) -> str:
    """Pi resolves a relative path in a command from the current folder, not from its settings."""
    for package in facts.inventory.packages:
        if (package.source, package.scope, package.kind) == (source, scope, "local"):
            source = package.path
    words = [verb, source]
    if scope == "project" and verb != "update":
        words.append("-l")
    if scope == "project" and facts.flags.approve:
        words.append("--approve")
    return pi_command(facts, *words, in_project=scope == "project")


def doctor_command(facts: InstallFacts, *words: str) -> str:
    """One of the doctor's own commands, about the install that was diagnosed."""
    options = ["--project", facts.locations.project] if facts.locations.project_named else []
    if _has_own_profile(facts):
        options += ["--agent-dir", facts.locations.agent_dir]
    if facts.toolchain.pi and facts.toolchain.pi_asked_for:
        options += ["--pi", facts.toolchain.pi.path]
    flags = facts.flags.forwarded()
    for package in facts.inventory.packages:
        if package.scope == "temporary":
            flags += ["-e", package.source]
    if flags:
        options += ["--", *flags]
    return shell_of(facts.platform).run("solpi-doctor", *words, *options)


def turn_off(facts: InstallFacts, path: str, lead: str = "To turn that extension off") -> Remedy:
    """Keeps this one file from loading. Its package, and that package's other files, stay."""
    extension = facts.inventory.find(path)
    if extension is None:
        return Remedy(text=f"{lead}, remove {printable(path)}.", cost="uninstall")
    package = package_of(extension, facts.inventory)
    if package and _is_candidate(facts, package):
        return Remedy(text=f"{lead}, leave it uninstalled.", cost="uninstall")
    change = turning_off(extension, facts.inventory, facts.locations)
    is_whole = package is not None and len(_extensions_of(facts, package)) == 1
    cost: Cost = "filter-package" if is_whole else "filter-file"
    return _how_to_turn_off(facts, extension, change, lead).but(
        changes=(change,),
        cost=cost,
        loses=f"{name_of(facts, path)} no longer loads",
        takes_from=(extension.path,),
    )


def uninstall(facts: InstallFacts, path: str, lead: str = "To remove it") -> list[Remedy]:
    """Empty for an extension that no listed package brings."""
    package = _package_at(facts, path)
    if package is None or package.scope == "temporary" or _is_candidate(facts, package):
        return []
    settings = facts.locations.settings_path(package.scope)
    removal = Remedy(
        text=f"{lead}, run:",
        commands=(package_command(facts, "remove", package.source, package.scope),),
        changes=(RemovePackage(file=settings, package=package.source),),
        cost="uninstall",
        loses=f"{printable(package_name(facts, package))} is uninstalled",
        takes_from=tuple(extension.path for extension in _extensions_of(facts, package)),
    )
    return [removal]


def own_switch(facts: InstallFacts, path: str, tools: Sequence[str]) -> Remedy | None:
    """The extension's own setting for leaving these tools alone, if it is known to have one."""
    package = _package_at(facts, path)
    name = (package.name or _short_name(package)) if package else _loose_name(path)
    switch = TOOL_SWITCHES.get(name)
    if switch is None or not switch.tools.issuperset(tools):
        return None
    file = str(PurePath(facts.locations.agent_dir, switch.file))
    listed = " and ".join(tools)
    return Remedy(
        text=f"To have {name} leave {listed} alone, merge this into {printable(file)}:",
        snippet=(json.dumps({switch.section: dict.fromkeys(tools, False)}),),
        changes=tuple(
            SetKey(file=file, keys=(switch.section, tool), value=False) for tool in tools
        ),
        cost="own-switch",
        loses=f"{name} no longer {switch.verb} {listed}",
        takes_from=(path,),
    )


def give_up(
    facts: InstallFacts, path: str, tools: Sequence[str], lead: str = "To turn that extension off"
) -> list[Remedy]:
    """The ways to end an extension's claim on these tools, the cheapest first."""
    switch, off = own_switch(facts, path, tools), turn_off(facts, path, lead)
    return [switch, off] if switch else [off]


def at_once(remedies: Sequence[Remedy], lead: str) -> Remedy:
    """Several remedies that clear a finding only together."""
    if len(remedies) == 1:
        return remedies[0]
    changes = tuple(change for remedy in remedies for change in remedy.changes)
    is_exact = all(remedy.changes for remedy in remedies)
    steps = "; ".join(map(printable, map(in_words, changes)))
    return Remedy(
        text=f"{lead}: {steps}." if is_exact else " ".join(remedy.text for remedy in remedies),
        commands=tuple(command for remedy in remedies for command in remedy.commands),
        changes=changes if is_exact else (),
        cost=max(remedies, key=lambda remedy: remedy.rank).cost,
        loses="; ".join(remedy.loses for remedy in remedies if remedy.loses),
        takes_from=tuple(loser for remedy in remedies for loser in remedy.takes_from),
    )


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
        pull = checkout and f"git -C {shell_word(checkout)} pull --ff-only"
        return run_this(f"{lead}:", pull) if pull else None
    pin = parse_source(package.source, "").wanted
    if not pin:
        return run_this(f"{lead}:", package_command(facts, "update", package.source, package.scope))
    # For a pinned source, `pi update` only says that it is up to date.
    unpinned = package.source.rpartition(pin)[0].removesuffix("/tree/").rstrip("@#")
    if REDACTED in unpinned:
        return Remedy(text=f"{lead}: run `pi install` with its source, less the pin.")
    command = package_command(facts, "install", unpinned, package.scope)
    return run_this(f"{lead}, which drops its pin:", command)


def _how_to_turn_off(
    facts: InstallFacts, extension: Extension, change: Change, lead: str
) -> Remedy:
    settings = facts.locations.settings_path(extension.scope)
    where = spelled(extension.listed_at or Place(path=settings))
    if isinstance(change, RemovePackage):
        return Remedy(text=f"{lead}, delete its entry at {where}. The file itself stays.")
    if not isinstance(change, DisableExtension):
        return Remedy(text=f"{lead}, start Pi without `-e` for {printable(extension.path)}.")
    package = package_of(extension, facts.inventory)
    if package is None:
        return Remedy(
            text=f'{lead}, add this to the "extensions" list in {printable(settings)}:',
            snippet=(json.dumps(f"-{change.entry}", ensure_ascii=False),),
        )
    already_off = [
        f"-{entry_in(package.path, other.path)}"
        for other in _extensions_of(facts, package)
        if not other.enabled and other.path != extension.path
    ]
    entry = {"source": package.source, "extensions": [*already_off, *change.patterns()]}
    return Remedy(
        text=f"{lead}, give its entry at {where} this filter:",
        snippet=(json.dumps(entry, ensure_ascii=False),),
    )


def _package_at(facts: InstallFacts, path: str) -> Package | None:
    extension = facts.inventory.find(path)
    return package_of(extension, facts.inventory) if extension else None


def _extensions_of(facts: InstallFacts, package: Package) -> list[Extension]:
    inventory = facts.inventory
    return [found for found in inventory.extensions if package_of(found, inventory) == package]


def _short_name(package: Package) -> str:
    if package.kind == "npm":
        return parse_source(package.source, "").identity
    return _loose_name(package.path) if package.kind == "local" else PurePath(package.path).name


def _loose_name(path: str) -> str:
    file = PurePath(path)
    if file.stem not in ("index", "main"):
        return file.name
    folders = (folder.name for folder in file.parents if folder.name not in ("src", "dist"))
    return next(folders) or file.name


def _is_candidate(facts: InstallFacts, package: Package) -> bool:
    installs = (change for change in facts.assumed if isinstance(change, InstallCheckout))
    return any(change.folder == package.path for change in installs)


def _has_own_profile(facts: InstallFacts) -> bool:
    locations = facts.locations
    default = PurePath(locations.home, locations.config_dir_name, "agent")
    return locations.agent_dir_named or PurePath(locations.agent_dir) != default
