"""Finding the file or the package that an import names."""

import os
import re
from pathlib import Path

from solpi_doctor.pi.manifest import read_manifest, text_at

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
SCRIPTS = (*TYPESCRIPT, ".js", ".jsx", ".mjs", ".cjs")

_BUILT_INTO_NODE = frozenset({
    "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants",
    "crypto", "dgram", "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2",
    "https", "inspector", "module", "net", "os", "path", "perf_hooks", "process", "punycode",
    "querystring", "readline", "repl", "stream", "string_decoder", "sys", "timers", "tls",
    "trace_events", "tty", "url", "util", "v8", "vm", "wasi", "worker_threads", "zlib",
})  # fmt: skip
_CONDITIONS = ("node", "import", "default")


def is_path(specifier: str) -> bool:
    return specifier in (".", "..") or specifier.startswith(("./", "../", "/"))


def is_built_in(specifier: str) -> bool:
    return specifier.startswith(("node:", "data:")) or package_of(specifier) in _BUILT_INTO_NODE


def package_of(specifier: str) -> str:
    return "/".join(specifier.split("/")[: 2 if specifier.startswith("@") else 1])


def is_package_name(name: str) -> bool:
    return re.fullmatch(r"(?:@\w[\w.-]*/)?\w[\w.-]*", name) is not None


def resolve_path(specifier: str, importer: str) -> str | None:
    """The real file, trying the endings and index files that Pi's loader tries."""
    path = os.path.normpath(os.path.join(os.path.dirname(importer), specifier.split("?")[0]))
    endings = (*SCRIPTS[4:], *SCRIPTS[:4], ".json")
    candidates = [
        path,
        *(path + ending for ending in endings),
        re.sub(r"\.([cm]?)js(x?)$", r".\1ts\2", path),
        re.sub(r"\.js$", ".tsx", path),
    ]
    if os.path.isdir(path):
        main = os.path.join(path, text_at(read_manifest(path), "main") or "index")
        candidates += (main + ending for ending in ("", *endings))
    return next((os.path.realpath(file) for file in candidates if os.path.isfile(file)), None)


def find_package(name: str, folder: str) -> str | None:
    """The package's folder in the nearest `node_modules` that has it."""
    found = (parent / "node_modules" / name for parent in (Path(folder), *Path(folder).parents))
    return next((os.path.realpath(path) for path in found if os.path.isdir(path)), None)


def resolve(specifier: str, importer: str) -> str | None:
    """The file for a path, or for a package's entry as `import` would choose it."""
    if is_path(specifier):
        return resolve_path(specifier, importer)
    name = package_of(specifier)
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
