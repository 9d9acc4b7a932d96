"""Remedies whose command or snippet is made from their change, so that what is shown is tried."""

import json
import os
from collections.abc import Sequence
from typing import Any

from solpi_doctor.catalogue.finding import Remedy
from solpi_doctor.checks.common.naming import spelled
from solpi_doctor.install.changes import (
    DisableExtension,
    FileEdit,
    InstallCheckout,
    RemovePackage,
    SetFlags,
    SetKey,
    SetSource,
    WriteFile,
)
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.pi.actions import InShell, RunPi
from solpi_doctor.pi.inventory import Package
from solpi_doctor.pi.packages import Scope
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.secrets import REDACTED


def by_merging(text: str, changes: Sequence[SetKey]) -> Remedy:
    """The snippet is one object, to merge into the file."""
    merged = "{}"
    for change in changes:
        merged = change.edited(merged)
    return Remedy(text=text, snippet=(_line(json.loads(merged)),), changes=tuple(changes))


def by_members(text: str, changes: Sequence[SetKey], end: str = "") -> Remedy:
    """The snippet has a line for each key, such as `"version": 1`, followed by `end`."""
    lines = (change.member() + end for change in changes)
    return Remedy(text=text, snippet=tuple(lines), changes=tuple(changes))


def by_creating(text: str, change: WriteFile) -> Remedy:
    folder = InShell("make_folder", (os.path.dirname(change.file),))
    file = InShell("create_file", (change.file, change.text.strip()))
    return Remedy(text=text, actions=(folder, file), changes=(change,))


def by_starting_pi(text: str, change: SetFlags) -> Remedy:
    return Remedy(text=text, actions=(RunPi(change.add),), changes=(change,))


def by_installing(facts: InstallFacts, text: str, folder: str, scope: Scope) -> Remedy:
    change = InstallCheckout(file=facts.locations.settings_path(scope), folder=folder)
    action = package_command(facts, "install", folder, scope)
    return Remedy(text=text, actions=(action,), changes=(change,))


def by_removing(facts: InstallFacts, lead: str, package: Package) -> Remedy:
    settings = facts.locations.settings_path(package.scope)
    changes = (RemovePackage(file=settings, package=package.source),)
    if REDACTED in package.source:
        where = spelled(package.listed_at or Place(path=settings))
        return Remedy(text=f"{lead}, delete its entry at {where}.", changes=changes)
    action = package_command(facts, "remove", package.source, package.scope)
    return Remedy(text=f"{lead}, run:", actions=(action,), changes=changes)


def by_filtering(lead: str, change: DisableExtension, package: Package | None) -> Remedy:
    where = spelled((package and package.listed_at) or Place(path=change.file))
    if package is None:
        text = f'{lead}, add this to the "extensions" list in {where}:'
        (snippet,) = json.loads(change.edited("{}"))["extensions"]
    elif package.entry is None:
        text = f'{lead}, merge this into its entry at {where}, as an object with its "source":'
        snippet = {"extensions": change.patterns()}
    else:
        text = f"{lead}, give its entry at {where} this filter:"
        snippet = _entry_after(change, package)
    return Remedy(text=text, snippet=(_line(snippet),), changes=(change,))


def by_changing_source(change: SetSource, package: Package) -> Remedy:
    where = spelled(package.listed_at or Place(path=change.file))
    if package.entry is None:
        text, snippet = f"Change the source of the entry at {where} to:", change.source
    else:
        text, snippet = f"Change the entry at {where} to:", _entry_after(change, package)
    return Remedy(text=text, snippet=(_line(snippet),), changes=(change,))


def package_command(facts: InstallFacts, verb: str, source: str, scope: str) -> RunPi:
    """Pi resolves a relative path in a command from the current folder, not from its settings."""
    for package in facts.inventory.packages:
        if (package.source, package.scope, package.kind) == (source, scope, "local"):
            source = package.path
    words = [verb, source]
    if scope == "project" and verb != "update":
        words.append("-l")
    if scope == "project" and facts.flags.approve:
        words.append("--approve")
    return RunPi(tuple(words), in_project=scope == "project")


def _entry_after(change: FileEdit, package: Package) -> Any:
    (entry,) = json.loads(change.edited(f'{{"packages": [{package.entry}]}}'))["packages"]
    return entry


def _line(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
