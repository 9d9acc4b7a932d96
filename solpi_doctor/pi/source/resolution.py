"""Finding the file or the package that an import names."""

import os
import re
from collections.abc import Iterator

from solpi_doctor.pi.manifest import read_manifest, text_at

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
_JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
SCRIPTS = (*TYPESCRIPT, *_JAVASCRIPT)

_BUILT_INTO_NODE = frozenset({
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants",
    "crypto", "dgram", "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2",
    "https", "inspector", "module", "net", "os", "path", "perf_hooks", "process", "punycode",
    "querystring", "readline", "repl", "stream", "string_decoder", "sys", "timers", "tls",
    "trace_events", "tty", "url", "util", "v8", "vm", "wasi", "worker_threads", "zlib",
})  # fmt: skip
_ENDINGS = ("", *_JAVASCRIPT, *TYPESCRIPT, ".json")
_CONDITIONS = ("node", "import", "default")


def is_path(specifier: str) -> bool:
    return (
        specifier in (".", "..") or specifier.startswith(("./", "../")) or _is_absolute(specifier)
    )


def _is_absolute(specifier: str) -> bool:
    return specifier.startswith("/") or os.path.isabs(specifier)


def is_built_in(specifier: str) -> bool:
    return (
        specifier.startswith(("node:", "data:")) or package_name_in(specifier) in _BUILT_INTO_NODE
    )


def package_name_in(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def is_package_name(name: str) -> bool:
    return re.fullmatch(r"(?:@\w[\w.-]*/)?\w[\w.-]*", name) is not None


def resolve_path(specifier: str, importer: str) -> str | None:
    """The real file, trying the endings and index files that Pi's loader tries."""
    file = file_at(path_named(specifier, importer))
    return file and os.path.realpath(file)


def path_named(specifier: str, importer: str) -> str:
    return os.path.normpath(os.path.join(os.path.dirname(importer), specifier.split("?")[0]))


def file_at(path: str) -> str | None:
    return next(filter(os.path.isfile, _spellings(path)), None)


def _spellings(path: str) -> Iterator[str]:
    yield from (path + ending for ending in _ENDINGS)
    yield re.sub(r"\.([cm]?)js(x?)$", r".\1ts\2", path)
    yield re.sub(r"\.js$", ".tsx", path)
    if os.path.isdir(path):
        main = os.path.join(path, text_at(read_manifest(path), "main") or "index")
        yield from (main + ending for ending in _ENDINGS)


def find_package(name: str, folder: str) -> str | None:
    """The package's folder in the nearest `node_modules` that has it."""
    while not os.path.isdir(path := os.path.join(folder, "node_modules", name)):
        parent = os.path.dirname(folder)
        if parent == folder:
            return None
        folder = parent
    return os.path.realpath(path)


def resolve(specifier: str, importer: str) -> str | None:
    """The file for a path, or for a package's entry as `import` would choose it."""
    if is_path(specifier):
        return resolve_path(specifier, importer)
    name = package_name_in(specifier)
    if (folder := find_package(name, os.path.dirname(importer))) is None:
        return None
    subpath = "." + specifier.removeprefix(name)
    exports = read_manifest(folder).get("exports")
    target = subpath if exports is None else _exported(exports, subpath)
    return resolve_path(target, os.path.join(folder, "package.json")) if target else None


def _exported(exports: object, subpath: str) -> str | None:
    if not isinstance(exports, dict) or not any(key.startswith(".") for key in exports):
        exports = {".": exports}
    if subpath in exports:
        return _by_condition(exports[subpath])
    for pattern in sorted(exports, key=len, reverse=True):
        start, star, end = pattern.partition("*")
        if star and subpath.startswith(start) and subpath.endswith(end):
            target = _by_condition(exports[pattern])
            return target and target.replace("*", subpath.removeprefix(start).removesuffix(end))
    return None


def _by_condition(target: object) -> str | None:
    while isinstance(target, dict):
        target = next((value for key, value in target.items() if key in _CONDITIONS), None)
    return target if isinstance(target, str) else None
