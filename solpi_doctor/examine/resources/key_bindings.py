"""Entries of keybindings.json that Pi cannot use."""

import os
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from solpi_doctor.examine.resources.limits import MOST_ENTRIES
from solpi_doctor.install.losses import Unused
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.settings import Place, read_pi_file
from solpi_doctor.pi.shipped_schemas import schema_violations
from solpi_doctor.system.secrets import scrub


def unused_keys(host: Host, claims: dict[str, Any]) -> Iterator[Unused]:
    path = os.path.join(host.locations.agent_dir, "keybindings.json")
    file = read_pi_file(path, host.pi.version if host.pi else None, host.drafts)
    if not isinstance(file.value, dict):
        return

    def unused(action: str, why: str, meant: str | None = None) -> Unused:
        line, column = file.position(action) or (None, None)
        return Unused(
            kind="key binding",
            cause="refused",
            name=scrub(action),
            why=why,
            listed_at=Place(path=path, line=line, column=column),
            keys=(scrub(action),),
            meant=meant,
        )

    actions = claims.get("actions") or ()
    # An extension may read actions of its own from this file, so only Pi's prefixes are judged.
    prefixes = tuple({action.partition(".")[0] + "." for action in actions})
    for action in claims.get("boundActions", ())[:MOST_ENTRIES]:
        if action not in actions and action.startswith(prefixes):
            meant = next(iter(get_close_matches(action, actions, n=1, cutoff=0.9)), None)
            yield unused(action, "this Pi has no such action", meant)
    # Pi reads keys in any case, though its schema does not say so.
    bindings = {action: _in_lower_case(keys) for action, keys in file.value.items()}
    for keys in schema_violations(host.pi, "keybindings", bindings):
        yield unused(str(keys[0]), "Pi knows no such key")


def _in_lower_case(keys: object) -> object:
    if isinstance(keys, list):
        return list(map(_in_lower_case, keys))
    if not isinstance(keys, str):
        return keys
    return keys.lower().replace("pageup", "pageUp").replace("pagedown", "pageDown")
