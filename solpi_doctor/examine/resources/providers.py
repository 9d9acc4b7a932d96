"""Providers in models.json whose models Pi does not offer."""

import os
import re
from collections.abc import Collection, Iterator

from solpi_doctor.install.losses import Unused
from solpi_doctor.pi.host import Host
from solpi_doctor.pi.manifest import text_at, value_at
from solpi_doctor.pi.model_files import MODELS, read_models
from solpi_doctor.pi.settings import Place
from solpi_doctor.system.secrets import scrub

_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z_]{2,40})\}?")


def hidden_providers(host: Host, usable: Collection[str]) -> Iterator[Unused]:
    """With no login at all, as in CI, that is the one thing to say."""
    folder = host.locations.agent_dir
    file = read_models(folder, host.pi.version if host.pi else None, host.drafts)
    providers = value_at(file.value, "providers")
    for name, entry in providers.items() if usable and isinstance(providers, dict) else ():
        if name not in usable and value_at(entry, "models"):
            variable = _VARIABLE.fullmatch(text_at(entry, "apiKey") or "")
            why = f"${variable[1]} is not set" if variable else "it has no key"
            line, column = file.position("providers", name) or (None, None)
            place = Place(path=os.path.join(folder, MODELS), line=line, column=column)
            yield Unused(
                kind="provider", cause="refused", name=scrub(name), why=why, listed_at=place
            )
