"""What a package's manifest asks for, and which of that is not there."""

import os
from collections.abc import Iterator, Sequence

from solpi_doctor.pi.entry_points import has_fallback
from solpi_doctor.pi.manifest import label_at, text_at, texts_at, value_at
from solpi_doctor.pi.patterns import is_glob, is_override
from solpi_doctor.pi.source.extension_api import ExtensionApi
from solpi_doctor.pi.source.facts import Declared, PackageCode
from solpi_doctor.pi.source.resolution import find_package, is_package_name, resolve_path
from solpi_doctor.pi.versions import PI_PACKAGE
from solpi_doctor.system.files import absolute
from solpi_doctor.system.json.file import JsonFile, JsonProblem, read_json_file
from solpi_doctor.system.secrets import scrub
from solpi_doctor.system.text import shortened


def as_declared(
    directory: str, file: JsonFile, api: ExtensionApi, entry_points: Sequence[str]
) -> PackageCode:
    """All but what the source files say. `file` is the manifest."""
    path, manifest = os.path.join(directory, "package.json"), file.value
    # For a folder with no entry point of Pi's, the loader still tries Node's: main and index.
    entries = [found for entry in entry_points if (found := resolve_path(absolute(entry), path))]
    real_directory = os.path.realpath(directory)
    return PackageCode(
        directory=directory,
        is_loose_file=os.path.isfile(directory),
        name=label_at(manifest, "name"),
        version=label_at(manifest, "version"),
        manifest_path=path if file.exists else None,
        manifest_problem=file.problem or _shape_problem(file),
        manifest_has_bom=file.problem is None and read_json_file(path).problem is not None,
        has_fallback=has_fallback(directory),
        has_build_script=text_at(manifest, "scripts", "build") is not None,
        entry_points=tuple(entries),
        absent_entries=tuple(_absent_entries(file, directory)),
        ranges=tuple(_ranges(file, api)),
        dependencies=tuple(
            name
            for group in ("dependencies", "devDependencies", "optionalDependencies")
            for name in filter(is_package_name, _texts(manifest, group))
        ),
        absent_dependencies=tuple(
            declared_at(file, ("dependencies", name), name)
            for name in filter(is_package_name, _texts(manifest, "dependencies"))
            if not api.is_pis(name) and not find_package(name, real_directory)
        ),
        pi_api_known=api.is_known,
    )


def _shape_problem(file: JsonFile) -> JsonProblem | None:
    if file.exists and not isinstance(file.value, dict):
        return file.problem_at((), "it is not a JSON object", of_value=True)
    section = value_at(file.value, "pi")
    lists_extensions = isinstance(section, dict) and "extensions" in section
    if lists_extensions and texts_at(section, "extensions") is None:
        cause = "pi.extensions is not a list of paths"
        remedy = 'Write it as a list, such as ["./index.ts"].'
        return file.problem_at(("pi", "extensions"), cause, remedy, of_value=True)
    return None


def _absent_entries(file: JsonFile, directory: str) -> Iterator[Declared]:
    for index, entry in enumerate(texts_at(file.value, "pi", "extensions") or ()):
        is_plain = not is_glob(entry) and not is_override(entry)
        if is_plain and not os.path.exists(absolute(entry, directory)):
            yield declared_at(file, ("pi", "extensions", index), entry)


def _ranges(file: JsonFile, api: ExtensionApi) -> Iterator[Declared]:
    """`installed` is left open for Node and for Pi itself, whose versions the caller knows."""
    for group, known in (("engines", ("node", "pi")), ("peerDependencies", (PI_PACKAGE,))):
        for name, wanted in _texts(file.value, group).items():
            if wanted.strip() == "*":
                continue
            if name in known:
                yield declared_at(file, (group, name), name, wanted=wanted)
            elif group != "engines" and (version := api.version_of(name)):
                yield declared_at(file, (group, name), name, wanted=wanted, installed=version)


def declared_at(
    file: JsonFile,
    key_path: Sequence[str | int],
    name: str,
    wanted: str = "",
    installed: str | None = None,
) -> Declared:
    line, column = file.position(*key_path) or (None, None)
    name, wanted = (scrub(shortened(text, 1000)) for text in (name, wanted))
    return Declared(name=name, line=line, column=column, wanted=wanted, installed=installed)


def _texts(manifest: object, key: str) -> dict[str, str]:
    group = value_at(manifest, key)
    pairs = group.items() if isinstance(group, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, str)}
