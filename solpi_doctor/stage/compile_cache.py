"""A head start for the staged Pi, which would otherwise compile every extension afresh.

Pi and Node check each cached file against its source, so nothing here can change an answer.
"""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from solpi_doctor.pi.inventory import Inventory
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.folder import Stage, empty_stage, users_temp
from solpi_doctor.stage.launch import launch
from solpi_doctor.stage.record import PROBE_EXTENSION
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import MIB, TooLargeError

_PRECOMPILER = str(Path(__file__).with_name("precompile.cjs"))
# The job is over before optimising or collecting garbage could pay.
_NODE_FLAGS = ("--no-opt", "--single-threaded-gc", "--min-semi-space-size=64")
_MOST_COPIED_BYTES = 128 * MIB

_shared: list[Path] = []


@contextmanager
def shared_compile_cache(locations: Locations) -> Iterator[None]:
    """Inside the block, each stage of any thread starts with what the earlier ones compiled."""
    with ExitStack() as stack:
        with suppress(OSError):
            _shared.append(stack.enter_context(empty_stage(locations)).temp / "jiti")
            stack.callback(_shared.pop)
        yield


@contextmanager
def warmed(
    stage: Stage,
    inventory: Inventory,
    toolchain: Toolchain,
    environment: dict[str, str],
    compiled: Path | None = None,
) -> Iterator[dict[str, str]]:
    """Copy what was compiled before, and compile the rest beside Pi. Gives Pi's variables."""
    cache = stage.temp / "jiti"
    for source in [compiled] if compiled else (*_shared, Path(users_temp(), "jiti")):
        _copy_cache(source, cache)
    with ExitStack() as stack:
        pi, node = toolchain.pi, toolchain.node
        is_compiled = compiled or any(shared.is_dir() for shared in _shared)
        if pi and pi.package_dir and node and not is_compiled and _has_an_idle_core():
            # With a warm cache, only the probe is new.
            files = [] if cache.is_dir() else [entry.real_path for entry in inventory.loading]
            command = [node.path, *_NODE_FLAGS, _PRECOMPILER, pi.package_dir, PROBE_EXTENSION]
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                stack.enter_context(
                    launch(
                        stage,
                        [*command, *files],
                        cwd=stage.temp,
                        env=environment,
                        guarded=False,
                        **quiet,
                    )
                )
        yield _with_nodes_cache(stage, environment)
    for shared in _shared:
        _copy_cache(cache, shared)


def _has_an_idle_core() -> bool:
    """On a busy machine, compiling beside Pi only takes time from it."""
    return sys.platform == "win32" or os.getloadavg()[0] < (os.cpu_count() or 1)


def _with_nodes_cache(stage: Stage, environment: dict[str, str]) -> dict[str, str]:
    """Node's own cache of the user's is read in place, where the kernel keeps it from harm."""
    usual = os.path.join(users_temp(), "node-compile-cache")
    folder = os.environ.get("NODE_COMPILE_CACHE") or usual
    if not (stage.rules.enforced.writes and os.path.isdir(folder)):
        return environment
    kept = {name: value for name, value in environment.items() if "COMPILE_CACHE" not in name}
    return kept | {"NODE_COMPILE_CACHE": os.path.abspath(folder)}


def _copy_cache(source: Path, target: Path) -> None:
    """The newest files first, and none that `target` has."""
    with suppress(OSError, TooLargeError):
        # The files are code, and a shared temp folder may hold another user's.
        owner = target.parent.stat().st_uid
        stats = ((entry, entry.stat(follow_symlinks=False)) for entry in os.scandir(source))
        own = [(stat.st_mtime, entry.name) for entry, stat in stats if stat.st_uid == owner]
        target.mkdir(exist_ok=True)
        copied = 0
        for _, name in sorted(own, reverse=True):
            if copied < _MOST_COPIED_BYTES and not (target / name).exists():
                copied += (target / name).write_bytes(read_small(source / name, _MOST_COPIED_BYTES))
