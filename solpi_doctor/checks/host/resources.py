"""Skills, prompts, themes, key bindings and listed paths that Pi does not use."""

import os
from collections.abc import Iterator

from solpi_doctor.catalogue.finding import Finding, Location, Remedy
from solpi_doctor.catalogue.reasons.clashes import PI_WARNING
from solpi_doctor.catalogue.reasons.day import RESOURCE_NOT_LOADED
from solpi_doctor.checks.common.from_changes import by_installing
from solpi_doctor.checks.common.naming import located, name_of, spelled
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.common.references import culprit_of
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import ExcludeResource, RemoveKey, RenameKey
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.losses import Unused
from solpi_doctor.system.files import is_within
from solpi_doctor.system.text import counted, printable


@check("packages", observes=(START,))
def check_resources(facts: InstallFacts) -> Iterator[Finding]:
    alike: dict[tuple[object, ...], list[Unused]] = {}
    choice = facts.machine.model_choice
    strays = [stray.path for stray in facts.sources.strays]
    for unused in facts.losses.unused:
        if unused.cause == "misplaced" and any(is_within(path, unused.name) for path in strays):
            continue
        if (
            unused.kind == "provider"
            and choice
            and choice.obstacle
            and choice.provider == unused.name
        ):
            # The model that is asked for has a finding of its own.
            continue
        entry = unused.name if unused.listed_at else unused.by
        cause = (unused.kind, unused.cause, unused.why, entry, _is_override(facts, unused))
        alike.setdefault(cause, []).append(unused)
    for group in alike.values():
        first = group[0]
        others = counted(len(group) - 1, f"more {first.kind}")
        more = f" The same goes for {others}." if group[1:] else ""
        reason = PI_WARNING if first.cause == "complaint" else RESOURCE_NOT_LOADED
        yield reason.finding(
            first.name,
            _what_is_wrong(facts, first) + more,
            _remedy(facts, group),
            severity="info" if _is_override(facts, first) else "warning",
            location=located(first.listed_at) or Location(path=first.name),
            evidence=[unused.name for unused in group],
            culprits=[culprit_of(facts, first.by)] if first.by else [],
        )


def _is_override(facts: InstallFacts, unused: Unused) -> bool:
    """A project's own resource is meant to take the place of the user's."""
    project = facts.locations.project
    if unused.winner is None or is_within(facts.locations.agent_dir, project):
        return False
    return is_within(unused.winner, project) and not is_within(unused.name, project)


def _what_is_wrong(facts: InstallFacts, unused: Unused) -> str:
    what = f"{unused.kind} {printable(unused.name)}"
    if unused.cause == "absent":
        return f"The listed {what} does not exist, and Pi skips it without a word."
    if unused.cause == "collision":
        return f"Pi skips the {what}, since {printable(unused.winner or '')} has the same name."
    if unused.cause == "misplaced":
        folder = printable(unused.meant or "")
        return f"Pi does not read {printable(unused.name)}, since it looks in {folder}."
    if unused.cause == "misdirected" and unused.by:
        who, usual = name_of(facts, unused.by), printable(unused.meant or "")
        return f"{who} does not read {printable(unused.name)}, since it looks only for {usual}."
    if unused.cause == "empty":
        return f'Pi loads nothing from the {what}: its package.json has no "pi" key.'
    if unused.cause == "complaint":
        return f"Pi loads the {what}, and warns: {unused.why}."
    return f"Pi does not use the {what}: {unused.why}."


def _remedy(facts: InstallFacts, group: list[Unused]) -> Remedy:
    first = group[0]
    if first.cause == "collision":
        return _without_the_losers(facts, group)
    if first.cause == "misplaced":
        text = f"Move it into {printable(first.meant or '')}."
        if first.meant == facts.locations.agent_dir:
            text += " Only PI_CODING_AGENT_DIR gives Pi another folder than ~/.pi/agent."
        return Remedy(text=text)
    if first.cause == "misdirected" and first.by:
        return Remedy(
            text=f"Update {name_of(facts, first.by)}: it must ask Pi's getAgentDir() for the "
            f"folder. Until then, make {printable(first.meant or '')} a link to your file."
        )
    if first.cause == "empty":
        return _for_an_empty_package(facts, first)
    if first.kind == "provider" and first.cause == "overlooked":
        return Remedy(text="Give your provider in models.json another name.")
    if first.kind == "provider":
        return Remedy(
            text='Set its key where Pi starts. For a server that needs none, any "apiKey" will do.'
        )
    if first.cause == "dead link":
        return Remedy(text="Restore what the link points to, or delete the link.")
    if first.kind == "skill" and first.cause == "overlooked":
        return Remedy(text="Put the skill in a folder of its own, as SKILL.md, or delete it.")
    if first.listed_at is None:
        return Remedy(text="Correct that file, or delete it.")
    file, where = first.listed_at.path, spelled(first.listed_at)
    if first.meant:
        change = RenameKey(file=file, keys=(first.name,), name=first.meant)
        return Remedy(text=f'Rename it to "{first.meant}" at {where}.', changes=(change,))
    base = f" A relative path counts from {printable(os.path.dirname(file))}."
    return Remedy(
        text=f"Correct or delete its entry at {where}.{base if first.cause == 'absent' else ''}",
        changes=(RemoveKey(file=file, keys=first.keys),),
        loses=f"the entry for the {first.kind} {printable(first.name)} is deleted",
        # The folder may only be unmounted or misspelt.
        needs_consent=first.cause == "absent",
    )


def _for_an_empty_package(facts: InstallFacts, unused: Unused) -> Remedy:
    if not unused.meant:
        return Remedy(text="Update it, or remove it: this version is no package for Pi.")
    lead = 'Update it to a version that lists its "pi.extensions". To load its file as it is, run:'
    return by_installing(facts, lead, unused.meant, "user").but(needs_consent=True)


def _without_the_losers(facts: InstallFacts, group: list[Unused]) -> Remedy:
    text, key = "Delete or rename one of the two.", f"{group[0].kind}s"
    folders = [package.path for package in facts.inventory.packages]
    if any(is_within(unused.name, folder) for unused in group for folder in folders):
        return Remedy(text=f"{text} `pi config` turns off one that a package brings.")
    locations = facts.locations
    has_own_folder = not is_within(locations.agent_dir, locations.project)
    is_projects = has_own_folder and is_within(group[0].name, locations.project)
    file = locations.settings_path("project" if is_projects else "user")
    changes = tuple(ExcludeResource(file=file, key=key, path=unused.name) for unused in group)
    return Remedy(
        text=f'{text} Or add this to the "{key}" list in {printable(file)}:',
        snippet=(", ".join(change.entry() for change in changes),),
        changes=changes,
    )
