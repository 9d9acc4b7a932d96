"""Providers in models.json whose models Pi does not offer."""

import os
import re
from collections.abc import Iterator
from typing import Any, Literal

from solpi_doctor.install.losses import Unused
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.manifest import text_at, value_at
from solpi_doctor.pi.model_files import MODELS, read_models
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.secrets import scrub

_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z_]{2,40})\}?")


def hidden_providers(host: Host, machine: dict[str, Any]) -> Iterator[Unused]:
    """`machine` is the probe's answer."""
    folder = host.locations.agent_dir
    file = read_models(folder, host.pi.version if host.pi else None, host.drafts)
    providers = value_at(file.value, "providers")
    for name, entry in providers.items() if isinstance(providers, dict) else ():
        if why := _why_hidden(name, entry, machine):
            line, column = file.position("providers", name) or (None, None)
            place = Place(path=os.path.join(folder, MODELS), line=line, column=column)
            yield Unused(
                kind="provider", cause=why[0], name=scrub(name), why=why[1], listed_at=place
            )


def _why_hidden(
    name: str, entry: object, machine: dict[str, Any]
) -> tuple[Literal["refused", "overlooked"], str] | None:
    models, usable = value_at(entry, "models"), machine.get("usableProviders", ())
    if not models or not isinstance(models, list):
        return None
    kept = machine.get("registeredModels", {}).get(name)
    if kept is not None and any(text_at(model, "id") not in kept for model in models):
        return "overlooked", "an extension registers it too, with models that replace yours"
    # With no login at all, as in CI, that is the one thing to say.
    if not usable or name in usable:
        return None
    variable = _VARIABLE.fullmatch(text_at(entry, "apiKey") or "")
    return "refused", f"${variable[1]} is not set" if variable else "it has no key"
