"""Clashes between extensions, or with Pi. One finding names all the claimants of a thing."""

import json
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding, Reason, Remedy, Severity
from solpi_doctor.catalogue.reasons import clashes as reasons
from solpi_doctor.catalogue.reasons.install import TOOL_CONFLICT
from solpi_doctor.checks.common.isolation import InstallCheck
from solpi_doctor.checks.common.naming import culprit_of, name_of, source_of, why_earlier
from solpi_doctor.checks.common.remedies import at_once, give_up, turn_off
from solpi_doctor.checks.extensions.claims import contests
from solpi_doctor.checks.extensions.costs import check_leftovers, check_slowness
from solpi_doctor.checks.extensions.duplicates import duplicate_finding, duplicates_in
from solpi_doctor.checks.host.pi_warnings import check_pi_warnings
from solpi_doctor.install.changes import InstallCheckout, SetKey
from solpi_doctor.install.claims import Binding, Key
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.report.claims import BUILTIN
from solpi_doctor.system.files import is_within
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable

# The paths of the extensions that claim one thing, in load order.
Rivals = tuple[str, ...]


def check_fatal_clashes(facts: InstallFacts) -> Iterator[Finding]:
    claimants = _fatal_claimants(facts)
    for duplicate in duplicates_in(facts):
        if names := [name for name, paths in claimants.items() if duplicate.explains(paths)]:
            yield duplicate_finding(facts, duplicate, names)
    for rivals, names in _by_rivals(facts, claimants.items()).items():
        are_flags = all(name.startswith("--") for name in names)
        tools = [name for name in names if not name.startswith("--")]
        yield _finding(
            facts,
            reasons.FLAG_CONFLICT if are_flags else TOOL_CONFLICT,
            names,
            rivals,
            f"{_all_of(facts, rivals)} claim {', '.join(names)} while they load, so Pi refuses "
            "to start.",
            _keep_any_one(facts, rivals, tools if tools == names else ()),
        )


def check_duplicates(facts: InstallFacts) -> Iterator[Finding]:
    """Those that do not stop Pi."""
    told_elsewhere = list(_fatal_claimants(facts).values())
    for paths in _tool_claimants(facts).values():
        if _has_candidate(facts, paths):
            told_elsewhere.append(paths)
    for duplicate in duplicates_in(facts):
        if not any(map(duplicate.explains, told_elsewhere)):
            yield duplicate_finding(facts, duplicate, [])


def check_tools_lost(facts: InstallFacts) -> Iterator[Finding]:
    """A candidate's contests have codes of their own."""
    contested = _tool_claimants(facts).items()
    of_the_installed = (
        (tool, paths) for tool, paths in contested if not _has_candidate(facts, paths)
    )
    for rivals, tools in _by_rivals(facts, of_the_installed).items():
        winner, *losers = rivals
        why = why_earlier(facts.inventory.find(winner), facts.inventory.find(losers[0]))
        yield _finding(
            facts,
            reasons.TOOL_SHADOWED,
            tools,
            rivals,
            f"{_all_of(facts, rivals)} register {listed(tools)}. The model gets only "
            f"that of {name_of(facts, winner)}: {why}.",
            _keep_any_one(facts, rivals, tools),
        )


def check_commands(facts: InstallFacts) -> Iterator[Finding]:
    if facts.probe.tools is None:
        return
    claims, pis = facts.claims, facts.claims.pis_commands or ()
    claimants = _claimants_of(
        (claimant.path, claimant.commands) for claimant in claims.claimants or ()
    )
    for name in pis:
        rivals = tuple(_users(facts, claimants.pop(name)))
        if not rivals:
            continue
        verb, outcome = "registers", "hides the extension's"
        if len(rivals) > 1:
            verb, outcome = "register", f"offers theirs as {_numbered(name, rivals)}"
        yield _finding(
            facts,
            reasons.COMMAND_CONFLICT,
            [f"/{name}"],
            rivals,
            f"{_all_of(facts, rivals)} {verb} /{name}, which is Pi's own command. The terminal UI "
            f"runs Pi's, and {outcome}.",
            [_rename("command"), _turn_all_off(facts, rivals)],
        )
    for rivals, names in _by_rivals(facts, claimants.items()).items():
        commands = [f"/{name}" for name in names]
        yield _finding(
            facts,
            reasons.COMMAND_CONFLICT,
            commands,
            rivals,
            f"{_all_of(facts, rivals)} register {listed(commands)}. Pi numbers them in that order, "
            f"as {_numbered(names[0], rivals)}, and a plain {commands[0]} goes to the model.",
            _keep_any_one(facts, rivals),
        )


def check_shortcuts(facts: InstallFacts) -> Iterator[Finding]:
    claims = facts.claims
    claimants = _claimants_of((claimant.path, claimant.keys) for claimant in claims.claimants or ())
    for key in claims.keys or ():
        rivals = tuple(claimants[key.key])
        if not _users(facts, rivals):
            continue
        if key.winner is None:
            yield _key_kept_by_pi(facts, key, rivals)
        elif len(rivals) > 1 and not _is_one_package(facts, rivals):
            why = "it loads last" if key.winner == rivals[-1] else "Pi tries its spelling first"
            yield _finding(
                facts,
                reasons.SHORTCUT_CONFLICT,
                [key.key],
                rivals,
                f"{_all_of(facts, rivals)} register {key.key}. {_name(facts, key.winner)} gets "
                f"it: {why}.",
                _keep_any_one(facts, rivals),
            )
        elif key.bindings:
            actions = listed([binding.action for binding in key.bindings])
            yield _finding(
                facts,
                reasons.SHORTCUT_CONFLICT,
                [key.key],
                rivals,
                f"{_name(facts, key.winner)} registers {key.key}, which is also Pi's key for "
                f"{actions}. In the editor, the extension gets it.",
                [_rebind(facts, key, key.bindings)],
                severity="info",
            )


def check_flags(facts: InstallFacts) -> Iterator[Finding]:
    claims = facts.claims
    claimants = _claimants_of(
        (claimant.path, claimant.flags) for claimant in claims.claimants or ()
    )
    for name in claims.pis_flags or ():
        if rivals := tuple(_users(facts, claimants[name])):
            yield _finding(
                facts,
                reasons.FLAG_CONFLICT,
                [f"--{name}"],
                rivals,
                f"--{name} is Pi's own flag, so its value never reaches {_names(facts, rivals)}.",
                [_rename("flag"), _turn_all_off(facts, rivals)],
                severity="warning",
            )


def check_providers(facts: InstallFacts) -> Iterator[Finding]:
    overrides = facts.claims.provider_overrides
    for provider in dict.fromkeys(override.provider for override in overrides):
        its = [override for override in overrides if override.provider == provider]
        rivals = tuple(dict.fromkeys(path for lost in its for path in (lost.loser, lost.winner)))
        if len(_users(facts, rivals)) < 2 or _is_one_package(facts, rivals):
            continue
        winner = its[-1].winner
        fields = list(dict.fromkeys(lost.field for lost in its if lost.winner == winner))
        what = "the earlier one" if "all" in fields else f"the earlier {listed(fields)}"
        yield _finding(
            facts,
            reasons.PROVIDER_CONFLICT,
            [provider],
            rivals,
            f"{_all_of(facts, rivals)} register the provider {provider}. {_name(facts, winner)} "
            f"does so last, and replaces {what}.",
            _keep_any_one(facts, rivals),
        )


def check_all_were_asked(facts: InstallFacts) -> Iterator[Finding]:
    claims = facts.claims
    answers = {"commands": claims.pis_commands, "flags": claims.pis_flags, "keys": claims.keys}
    unknown = [kind for kind, answer in answers.items() if answer is None]
    # A bundle from before these checks has no provenances either.
    if unknown and facts.probe.tools is not None and claims.provenances is not None:
        message = f"This Pi does not tell the doctor its own {listed(unknown)}."
        yield reasons.CLASHES_UNVERIFIED.finding("pi", message)


def _key_kept_by_pi(facts: InstallFacts, key: Key, rivals: Rivals) -> Finding:
    reserved = [binding for binding in key.bindings if binding.reserved]
    actions = listed([binding.action for binding in reserved])
    return _finding(
        facts,
        reasons.SHORTCUT_CONFLICT,
        [key.key],
        rivals,
        f"Pi keeps {key.key} for {actions}, and skips the shortcut of {_names(facts, rivals)}.",
        [_rebind(facts, key, reserved), _turn_all_off(facts, rivals)],
    )


def _rebind(facts: InstallFacts, key: Key, bindings: Sequence[Binding]) -> Remedy:
    """Exact only where each action keeps a key: which new one is free is the user's choice."""
    file = str(PurePath(facts.locations.agent_dir, "keybindings.json"))
    if not all(binding.other_keys for binding in bindings):
        actions = listed([binding.action for binding in bindings])
        return Remedy(text=printable(f"Give {actions} another key in {file}."))
    keys = {binding.action: binding.other_keys for binding in bindings}
    return Remedy(
        text=printable(f"To free {key.key}, merge this into {file}:"),
        snippet=(json.dumps(keys),),
        changes=tuple(
            SetKey(file=file, keys=(action,), value=left) for action, left in keys.items()
        ),
        cost="own-switch",
        loses=printable(f"{key.key} no longer does {listed(list(keys))}"),
    )


def _fatal_claimants(facts: InstallFacts) -> dict[str, list[str]]:
    claimants: dict[str, list[str]] = {}
    for error in facts.probe.own_errors:
        if error.conflict_with and error.conflict_tool:
            paths = claimants.setdefault(error.conflict_tool, [error.conflict_with])
            paths.append(error.handler.path)
    return claimants


def _tool_claimants(facts: InstallFacts) -> dict[str, list[str]]:
    """For each tool of the started Pi, the winner first. SoL-Pi's contests have their own codes."""
    claimants: dict[str, list[str]] = {}
    if facts.probe.extensions is None:
        return claimants
    for contest in contests(facts):
        if facts.probe.tool(contest.tool) and not facts.is_solpi(contest.winner):
            losers = (
                path for path in contest.losers if path != BUILTIN and not facts.is_solpi(path)
            )
            claimants[contest.tool] = [contest.winner, *losers]
    return claimants


def _claimants_of(claims: Iterable[tuple[str, Iterable[str]]]) -> dict[str, list[str]]:
    claimants: dict[str, list[str]] = {}
    for path, names in claims:
        for name in dict.fromkeys(names):
            claimants.setdefault(name, []).append(path)
    return claimants


def _by_rivals(
    facts: InstallFacts, claimants: Iterable[tuple[str, list[str]]]
) -> dict[Rivals, list[str]]:
    """What the same extensions contest is one finding."""
    names: dict[Rivals, list[str]] = {}
    for name, paths in claimants:
        if len(paths) > 1 and not _is_one_package(facts, paths):
            names.setdefault(tuple(paths), []).append(name)
    return names


def _is_one_package(facts: InstallFacts, paths: Sequence[str]) -> bool:
    """Whether they are copies, which have a finding of their own."""
    if all(map(facts.is_solpi, paths)) and facts.probe.tools is not None:
        return True
    return any(duplicate.explains(list(paths)) for duplicate in duplicates_in(facts))


def _has_candidate(facts: InstallFacts, paths: Sequence[str]) -> bool:
    folders = [change.folder for change in facts.assumed if isinstance(change, InstallCheckout)]
    return any(is_within(path, folder) for path in paths for folder in folders)


def _finding(
    facts: InstallFacts,
    reason: Reason,
    contested: Sequence[str],
    rivals: Rivals,
    message: str,
    remedies: Sequence[Remedy],
    severity: Severity | None = None,
) -> Finding:
    users = _users(facts, rivals)
    return reason.finding(
        ", ".join(contested),
        printable(message),
        remedies,
        severity=severity,
        location=source_of(facts, users[-1]),
        evidence=users if len(users) > 1 else (),
        culprits=[culprit_of(facts, path) for path in users],
    )


def _keep_any_one(facts: InstallFacts, rivals: Rivals, tools: Sequence[str] = ()) -> list[Remedy]:
    """For each claimant from the last, the ways to end the claims of all the others."""
    remedies = []
    for kept in reversed(rivals):
        others, lead = [path for path in rivals if path != kept], f"To keep {_name(facts, kept)}"
        if others != _users(facts, others):
            continue
        ways = [
            give_up(facts, path, tools, lead) if tools else [turn_off(facts, path, lead)]
            for path in others
        ]
        remedies += ways[0] if len(ways) == 1 else [at_once([way[0] for way in ways], lead)]
    return remedies


def _turn_all_off(facts: InstallFacts, rivals: Rivals) -> Remedy:
    remedies = [turn_off(facts, path) for path in _users(facts, rivals)]
    return at_once(remedies, "To turn those extensions off")


def _rename(thing: str) -> Remedy:
    return Remedy(text=f"Update the extension, or ask its author to rename the {thing}.")


def _users(facts: InstallFacts, paths: Iterable[str]) -> list[str]:
    """Less Pi's built-in extensions."""
    builtin = {claimant.path for claimant in facts.claims.claimants or () if claimant.builtin}
    return [path for path in paths if path not in builtin]


def _name(facts: InstallFacts, path: str) -> str:
    return name_of(facts, path) if _users(facts, [path]) else f"Pi's {path}"


def _names(facts: InstallFacts, paths: Rivals) -> str:
    return listed([_name(facts, path) for path in paths])


def _all_of(facts: InstallFacts, paths: Rivals) -> str:
    return _names(facts, paths) + {1: "", 2: " both"}.get(len(paths), " all")


def _numbered(command: str, rivals: Rivals) -> str:
    return listed([f"/{command}:{number}" for number in range(1, len(rivals) + 1)])


CHECKS: tuple[InstallCheck, ...] = (
    check_duplicates,
    check_tools_lost,
    check_commands,
    check_shortcuts,
    check_flags,
    check_providers,
    check_all_were_asked,
    check_pi_warnings,
    check_slowness,
    check_leftovers,
)
