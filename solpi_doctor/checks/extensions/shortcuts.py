"""Keys that an extension contests with Pi, or with another extension."""

from collections.abc import Iterator, Sequence
from pathlib import PurePath

from solpi_doctor.catalogue.finding import Finding, Remedy, Severity
from solpi_doctor.catalogue.reasons import clashes as reasons
from solpi_doctor.checks.common.from_changes import by_merging
from solpi_doctor.checks.common.needs import START
from solpi_doctor.checks.extensions.rivals import (
    Rivals,
    all_of,
    claimants_by_name,
    clash_finding,
    is_one_package,
    keep_any_one,
    rival_name,
    rival_names,
    turn_all_off,
    without_builtins,
)
from solpi_doctor.checks.registry import check
from solpi_doctor.install.changes import SetKey
from solpi_doctor.install.claims import Binding, Key
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.system.phrases import listed
from solpi_doctor.system.text import printable


@check("clashes", observes=(START,))
def check_shortcuts(facts: InstallFacts) -> Iterator[Finding]:
    claims = facts.claims
    claimants = claimants_by_name(
        (claimant.path, claimant.keys) for claimant in claims.claimants or ()
    )
    for key in claims.keys or ():
        rivals = tuple(claimants[key.key])
        if not without_builtins(facts, rivals):
            continue
        if key.winner is None:
            yield _key_kept_by_pi(facts, key, rivals)
        elif len(rivals) > 1 and not is_one_package(facts, rivals):
            why = "it loads last" if key.winner == rivals[-1] else "Pi tries its spelling first"
            yield _conflict(
                facts,
                key,
                rivals,
                f"{all_of(facts, rivals)} register {key.name}. "
                f"{rival_name(facts, key.winner)} gets it: {why}.",
                keep_any_one(facts, rivals),
            )
        elif key.bindings:
            actions = listed([binding.action for binding in key.bindings])
            yield _conflict(
                facts,
                key,
                rivals,
                f"{rival_name(facts, key.winner)} registers {key.name}, which is also Pi's key for "
                f"{actions}. In the editor, the extension gets it.",
                [_rebind(facts, key, key.bindings)],
                severity="info",
            )


def _key_kept_by_pi(facts: InstallFacts, key: Key, rivals: Rivals) -> Finding:
    reserved = [binding for binding in key.bindings if binding.reserved]
    actions = listed([binding.action for binding in reserved])
    return _conflict(
        facts,
        key,
        rivals,
        f"Pi keeps {key.name} for {actions}, and skips the shortcut of "
        f"{rival_names(facts, rivals)}.",
        [_rebind(facts, key, reserved), turn_all_off(facts, rivals)],
    )


def _conflict(
    facts: InstallFacts,
    key: Key,
    rivals: Rivals,
    message: str,
    remedies: Sequence[Remedy],
    severity: Severity | None = None,
) -> Finding:
    """The id is the same however the key is spelled."""
    reason = reasons.SHORTCUT_CONFLICT
    found = clash_finding(facts, reason, [key.key], rivals, message, remedies, severity)
    return found.but(subject=key.name)


def _rebind(facts: InstallFacts, key: Key, bindings: Sequence[Binding]) -> Remedy:
    """Exact only where each action keeps a key: which new one is free is the user's choice."""
    file = str(PurePath(facts.locations.agent_dir, "keybindings.json"))
    if not all(binding.other_keys for binding in bindings):
        actions = listed([binding.action for binding in bindings])
        return Remedy(text=printable(f"Give {actions} another key in {file}."))
    keys = {binding.action: binding.other_keys for binding in bindings}
    changes = [SetKey(file=file, keys=(action,), value=left) for action, left in keys.items()]
    return by_merging(printable(f"To free {key.name}, merge this into {file}:"), changes).but(
        cost="own-switch",
        loses=printable(f"{key.name} no longer does {listed(list(keys))}"),
    )
