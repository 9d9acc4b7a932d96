"""From the record of a run to the claims of its extensions."""

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from solpi_doctor.install.claims import Claimant, Claims, Key, Provenance, ProviderOverride
from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.turning_off import entry_in
from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.manifest import label_at, nearest_package
from solpi_doctor.stage.live import Run

# A warning goes on over the lines that are indented.
_WARNING = re.compile(r"(?m)^Warning: (.+(?:\n[ \t]+.*)*)")
_MOST_WARNINGS = 50


def claims_seen(facts: InstallFacts, run: Run) -> Claims:
    if run.record is None:
        return Claims()
    raw: dict[str, Any] = run.record.answer.get("claims", {})
    said = [*_WARNING.findall(run.record.stderr), raw.get("keybindingsError")]
    claims = Claims(
        pis_commands=raw.get("pisCommands"),
        pis_flags=raw.get("pisFlags"),
        keys=tuple(map(Key.model_validate, raw["keys"])) if "keys" in raw else None,
        provider_overrides=tuple(map(ProviderOverride.model_validate, raw.get("overrides", ()))),
        provenances=tuple(_provenances(facts.inventory.loading)),
        warnings=tuple(dict.fromkeys(map(run.safe, filter(None, said))))[:_MOST_WARNINGS],
    )
    if "claimants" not in raw:
        return claims
    builtin = {loaded.path for loaded in facts.probe.extensions or () if loaded.builtin}
    claimants = (
        Claimant(**listed, builtin=listed["path"] in builtin) for listed in raw["claimants"]
    )
    return claims.but(claimants=tuple(claimants))


def _provenances(extensions: Sequence[Extension]) -> Iterator[Provenance]:
    earlier: dict[tuple[str, int], list[str]] = {}
    for extension in extensions:
        file = extension.real_path
        provenance = Provenance(path=extension.path, same_file_as=_earlier_twin(extension, earlier))
        if found := nearest_package(file):
            root, manifest = found
            provenance = provenance.but(
                package=label_at(manifest, "name"),
                version=label_at(manifest, "version"),
                root=root,
                entry=entry_in(root, file),
            )
        yield provenance


def _earlier_twin(extension: Extension, earlier: dict[tuple[str, int], list[str]]) -> str | None:
    """`earlier` holds the paths seen so far, by their file's name and size."""
    with suppress(OSError):
        file = extension.real_path
        alike = earlier.setdefault((os.path.basename(file), os.path.getsize(file)), [])
        for path in alike:
            if filecmp.cmp(path, file, shallow=False):
                return path
        alike.append(extension.path)
    return None
