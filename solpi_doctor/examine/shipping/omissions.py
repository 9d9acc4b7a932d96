"""What a checkout has, and its users would lack."""

import os
from collections.abc import Collection, Iterator
from pathlib import Path

from solpi_doctor.install.shipment import Shipment
from solpi_doctor.pi.entry_points import package_entry_points
from solpi_doctor.pi.manifest import manifest_file, text_at, texts_at, value_at
from solpi_doctor.pi.patterns import is_glob, is_override
from solpi_doctor.pi.source.candidate import Candidate
from solpi_doctor.pi.source.declared import declared_at
from solpi_doctor.pi.source.facts import Declared
from solpi_doctor.pi.source.resolution import is_package_name, is_path, resolve_path
from solpi_doctor.system.files import absolute, is_within, names_in
from solpi_doctor.system.json.file import JsonFile

_BUILD_SCRIPTS = ("build", "prepack", "prepare", "prepublishOnly")


def with_manifest(shipment: Shipment, folder: str) -> Shipment:
    file = manifest_file(folder)
    has_list = texts_at(file.value, "files") is not None
    scripts = (name for name in _BUILD_SCRIPTS if text_at(file.value, "scripts", name))
    return shipment.but(
        file_list=declared_at(file, ("files",), "files") if has_list else None,
        not_installed=tuple(_not_installed(file)),
        build_script=next(scripts, None),
    )


def with_omissions(shipment: Shipment, copy: Candidate) -> Shipment:
    checkout, left_out = os.path.realpath(shipment.name), shipment.left_out
    entries = (_inside(entry, checkout) for entry in package_entry_points(checkout))
    return shipment.but(
        lost_entries=tuple(entry for entry in entries if entry in left_out),
        lost_imports=tuple(_lost_imports(checkout, copy, left_out)),
        lost_resources=tuple(_lost_resources(checkout, copy.directory)),
    )


def _not_installed(file: JsonFile) -> Iterator[Declared]:
    def names(group: str) -> list[str]:
        named = value_at(file.value, group)
        return list(filter(is_package_name, named)) if isinstance(named, dict) else []

    installed = {*names("dependencies"), *names("optionalDependencies")}
    for group in ("devDependencies", "peerDependencies"):
        for name in names(group):
            if name not in installed:
                yield declared_at(file, (group, name), name, wanted=group)


def _lost_imports(
    checkout: str, copy: Candidate, left_out: Collection[str]
) -> Iterator[tuple[str, str, str]]:
    for fault in copy.faults:
        if fault.kind == "unresolved" and is_path(fault.specifier):
            importer = _inside(fault.path, copy.directory)
            real = os.path.join(checkout, importer)
            found = resolve_path(absolute(fault.specifier, os.path.dirname(real)), real)
            if found and (file := _inside(found, checkout)) in left_out:
                yield importer, fault.specifier, file


def _lost_resources(checkout: str, copy: str) -> Iterator[Declared]:
    for listed in absent_resources(copy):
        real = absolute(listed.name, checkout)
        # A folder that only a dot file keeps in git holds nothing for Pi.
        if os.path.isfile(real) or any(name[0] != "." for name in names_in(real)):
            yield listed


def absent_resources(folder: str) -> Iterator[Declared]:
    """The skills, prompts and themes that its manifest lists by path, and that it lacks."""
    file = manifest_file(folder)
    for kind in ("skills", "prompts", "themes"):
        for index, entry in enumerate(texts_at(file.value, "pi", kind) or ()):
            path = absolute(entry, folder)
            is_own = is_within(path, folder) and not (is_glob(entry) or is_override(entry))
            if is_own and not os.path.exists(path):
                yield declared_at(file, ("pi", kind, index), entry)


def _inside(path: str, folder: str) -> str:
    return Path(path).as_posix().removeprefix(f"{Path(folder).as_posix()}/")
