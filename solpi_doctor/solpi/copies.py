"""Recognising SoL-Pi by its files, wherever it came from and whatever loads it."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from pathlib import Path

from solpi_doctor.pi.inventory import Extension
from solpi_doctor.pi.manifest import nearest_package, text_at
from solpi_doctor.pi.package_spec import git_identity
from solpi_doctor.pi.source.resolution import resolve_path
from solpi_doctor.solpi.config.file import CONFIG_NAME
from solpi_doctor.solpi.config.forks import UPSTREAM, Dialect, dialect_of, without_comments
from solpi_doctor.solpi.known_bugs import KNOWN_BUGS, KnownBug, skips_nested_calls
from solpi_doctor.system.files import absolute, path_of_url, text_or_empty
from solpi_doctor.system.git_checkout import commit_of, origin_of
from solpi_doctor.system.model import Frozen
from solpi_doctor.system.secrets import scrub

_MECHANISM_FOLDERS = ("action-fusion", "observation-pack")
_SOURCE_SUFFIXES = (".ts", ".js", ".mjs")
_PATH_LITERAL = re.compile(r"""["'`]((?:file://|\.{0,2}/|[A-Za-z]:[/\\])[^"'`\n]{1,500})["'`]""")
_MOST_SOURCES = 200


class SolPiCopy(Frozen):
    # The file that Pi loads. Where that is a wrapper, `entry` is the SoL-Pi behind it.
    extension: Extension
    entry: str
    root: str
    version: str | None = None
    repository: str | None = None
    commit: str | None = None
    dialect: Dialect = UPSTREAM
    unfixed: tuple[str, ...] = ()
    skips_nested_calls: bool = False

    def has(self, bug: KnownBug) -> bool:
        return bug.name in self.unfixed


def find_copies(
    extensions: Iterable[Extension], imports: dict[str, list[str]] | None = None
) -> tuple[SolPiCopy, ...]:
    """`imports` lists the files that each extension was seen to load, where Pi was run."""
    copies = []
    for extension in extensions:
        reached = (imports or {}).get(extension.real_path) or _named_in(extension.real_path)
        if entry := next(filter(is_entry, (extension.real_path, *reached)), None):
            copies.append(_describe(extension, entry))
    return tuple(copies)


def is_entry(file: str) -> bool:
    folder, name = os.path.split(file)
    if not name.startswith("index.") and not _has_config_error(file, _changed_at(file)):
        return False
    text = text_or_empty(file)
    code = without_comments(text) if CONFIG_NAME in text or "SoL-Pi" in text else ""
    if "Unknown SoL-Pi config key" in code and "registerTool" in code:
        return True
    if Path(name).stem != "index" or CONFIG_NAME not in code + _loader_of(file):
        return False
    if any(os.path.isdir(Path(folder, "extensions", part)) for part in _MECHANISM_FOLDERS):
        return True
    _, manifest = nearest_package(file) or (None, {})
    return re.search(r"(?i)(^|/)sol-pi$", text_at(manifest, "name") or "") is not None


@lru_cache(maxsize=4096)
def _has_config_error(file: str, _changed_at: int) -> bool:
    """Hundreds of files pass through here, several times while Pi waits."""
    return "SoL-Pi config key" in text_or_empty(file)


def _changed_at(file: str) -> int:
    with suppress(OSError):
        return os.stat(file).st_ctime_ns
    return 0


def _code_of(file: str) -> str:
    return without_comments(text_or_empty(file))


def _loader_of(entry: str) -> str:
    return text_or_empty(Path(entry).with_name("config" + Path(entry).suffix))


def _named_in(file: str) -> Iterator[str]:
    paths = islice(dict.fromkeys(_PATH_LITERAL.findall(_code_of(file))), _MOST_SOURCES)
    for path in paths:
        named = path_of_url(path) if path.startswith("file:///") else path
        if found := resolve_path(absolute(named, os.path.dirname(file)), file):
            yield found


def _describe(extension: Extension, entry: str) -> SolPiCopy:
    root, manifest = nearest_package(entry) or (os.path.dirname(entry), {})
    source = scrub(origin_of(root) or extension.package or "")
    is_remote = "@" in source or ":" in source
    repository = git_identity(source) if is_remote and not source.startswith("npm:") else None
    sources = _sources_of(entry)
    return SolPiCopy(
        extension=extension,
        entry=entry,
        root=root,
        version=text_at(manifest, "version"),
        repository=repository,
        commit=commit_of(root),
        dialect=dialect_of(repository, _loader_of(entry) or text_or_empty(entry)),
        unfixed=tuple(bug.name for bug in KNOWN_BUGS if not bug.is_fixed_in(sources)),
        skips_nested_calls=skips_nested_calls(sources),
    )


def _sources_of(entry: str) -> dict[str, str]:
    folder = os.path.dirname(entry)
    files = islice(_walk(folder), _MOST_SOURCES) if Path(entry).stem == "index" else [entry]
    return {os.path.relpath(file, folder): _code_of(file) for file in files}


def _walk(folder: str) -> Iterator[str]:
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if name not in ("node_modules", ".git", "tests")]
        yield from (os.path.join(parent, name) for name in names if name.endswith(_SOURCE_SUFFIXES))
