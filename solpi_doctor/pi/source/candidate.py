"""What the files of an extension's checkout say about whether it will load. Nothing is run."""

import os
from collections.abc import Iterator, Sequence

from solpi_doctor.pi.manifest import read_manifest, text_at, texts_at, value_at
from solpi_doctor.pi.patterns import is_glob, is_override
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.faults import SourceFault, SourceWalk
from solpi_doctor.pi.source.resolution import find_package, is_package_name, resolve_path
from solpi_doctor.pi.versions import PI_PACKAGE
from solpi_doctor.system.files import absolute
from solpi_doctor.system.json_file import JsonFile, JsonProblem, read_json_file
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened


class Declared(Frozen):
    """Something that the manifest asks for, and where."""

    name: str
    line: int | None = None
    column: int | None = None
    wanted: str = ""
    installed: str | None = None


class Candidate(Frozen):
    """`manifest_path` is None when there is no manifest. `directory` may be one loose file."""

    directory: str
    is_loose_file: bool = False
    name: str | None = None
    version: str | None = None
    manifest_path: str | None = None
    manifest_problem: JsonProblem | None = None
    manifest_has_bom: bool = False
    entry_points: tuple[str, ...] = ()
    absent_entries: tuple[Declared, ...] = ()
    ranges: tuple[Declared, ...] = ()
    dependencies: tuple[str, ...] = ()
    absent_dependencies: tuple[Declared, ...] = ()
    source_files: int = 0
    faults: tuple[SourceFault, ...] = ()
    pi_api_known: bool = True


def read_candidate(
    directory: str, pi_package_dir: str | None, entry_points: Sequence[str]
) -> Candidate:
    directory = absolute(directory)
    path = os.path.join(directory, "package.json")
    file = read_json_file(path, allow_bom=True)
    manifest = file.value if isinstance(file.value, dict) else {}
    api = ExtensionApi(pi_package_dir)
    # For a folder with no entry point of Pi's, the loader still tries Node's: main and index.
    entries = [found for entry in entry_points if (found := resolve_path(absolute(entry), path))]
    walk = SourceWalk(entries, api, manifest)
    dependencies = _texts(manifest, "dependencies")
    return Candidate(
        directory=directory,
        is_loose_file=os.path.isfile(directory),
        name=text_at(manifest, "name"),
        version=text_at(manifest, "version"),
        manifest_path=path if file.exists else None,
        manifest_problem=file.problem or _shape_problem(file),
        manifest_has_bom=file.problem is None and read_json_file(path).problem is not None,
        entry_points=tuple(entries),
        absent_entries=tuple(_absent_entries(file, directory)),
        ranges=tuple(_ranges(file, api, pi_package_dir)),
        dependencies=tuple(
            name
            for group in ("dependencies", "devDependencies", "optionalDependencies")
            for name in _texts(manifest, group)
        ),
        absent_dependencies=tuple(
            _declared(file, ("dependencies", name), name)
            for name in filter(is_package_name, dependencies)
            if not api.is_pis(name) and not find_package(name, os.path.realpath(directory))
        ),
        source_files=len(walk.files),
        faults=tuple(walk.faults),
        pi_api_known=bool(api.modules) and all(api.modules.values()),
    )


def _shape_problem(file: JsonFile) -> JsonProblem | None:
    key_path: tuple[str, ...]
    if file.exists and not isinstance(file.value, dict):
        key_path, cause, remedy = (), "it is not a JSON object", ""
    elif file.position("pi", "extensions") and texts_at(file.value, "pi", "extensions") is None:
        key_path, cause = ("pi", "extensions"), "pi.extensions is not a list of paths"
        remedy = 'Write it as a list, such as ["./index.ts"].'
    else:
        return None
    line, column = file.position(*key_path, of_value=True) or (None, None)
    return JsonProblem(kind="invalid", cause=cause, remedy=remedy, line=line, column=column)


def _absent_entries(file: JsonFile, directory: str) -> Iterator[Declared]:
    for index, entry in enumerate(texts_at(file.value, "pi", "extensions") or ()):
        is_plain = not is_glob(entry) and not is_override(entry)
        if is_plain and not os.path.exists(os.path.join(directory, entry)):
            yield _declared(file, ("pi", "extensions", index), entry)


def _ranges(file: JsonFile, api: ExtensionApi, pi_package_dir: str | None) -> Iterator[Declared]:
    """`installed` is left open for Node and for Pi itself, whose versions the caller knows."""
    for name, wanted in _texts(file.value, "engines").items():
        if name in ("node", "pi"):
            yield _declared(file, ("engines", name), name, wanted=wanted)
    for name, wanted in _texts(file.value, "peerDependencies").items():
        key_path = ("peerDependencies", name)
        if name == PI_PACKAGE:
            yield _declared(file, key_path, name, wanted=wanted)
        elif pi_package_dir and api.is_pis(name) and not name.startswith(("@mario", "@sinclair")):
            folder = find_package(name, os.path.realpath(pi_package_dir))
            if folder and (version := text_at(read_manifest(folder), "version")):
                yield _declared(file, key_path, name, wanted=wanted, installed=version)


def _declared(
    file: JsonFile,
    key_path: Sequence[str | int],
    name: str,
    wanted: str = "",
    installed: str | None = None,
) -> Declared:
    line, column = file.position(*key_path) or (None, None)
    wanted = scrub(shortened(wanted, 1000))
    return Declared(name=name, line=line, column=column, wanted=wanted, installed=installed)


def _texts(manifest: object, key: str) -> dict[str, str]:
    group = value_at(manifest, key)
    pairs = group.items() if isinstance(group, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, str)}
