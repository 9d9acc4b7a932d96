"""A head start for the staged Pi, which would otherwise compile every extension afresh.

Pi checks each cached file against its source, so nothing here can change an answer.
"""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from solpi_doctor.pi.host import Host
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.stage.conversation import PROBE_EXTENSION
from solpi_doctor.stage.folder import Stage, users_temp
from solpi_doctor.stage.launch import launch
from solpi_doctor.system.files import read_small
from solpi_doctor.system.limits import MIB, TooLargeError

_PRECOMPILER = str(Path(__file__).with_name("precompile.cjs"))
# The job is over before optimising or collecting garbage could pay.
_NODE_FLAGS = ("--no-opt", "--single-threaded-gc", "--min-semi-space-size=64")
_MOST_COPIED_BYTES = 32 * MIB


@contextmanager
def warmed(
    stage: Stage, host: Host, toolchain: Toolchain, environment: dict[str, str]
) -> Iterator[None]:
    """Copy what the user's Pi has compiled, and compile the rest beside the staged Pi."""
    with ExitStack() as stack:
        with suppress(OSError, TooLargeError):
            _copy_cache(Path(users_temp(), "jiti"), stage.temp / "jiti")
        pi, node = toolchain.pi, toolchain.node
        if pi and pi.package_dir and node:
            files = (one.real_path for one in host.inventory(host.trust.headless).loading)
            command = [node.path, *_NODE_FLAGS, _PRECOMPILER, pi.package_dir, PROBE_EXTENSION]
            quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
            with suppress(OSError):
                compiler = launch(
                    stage, [*command, *files], cwd=stage.temp, env=environment, **quiet
                )
                stack.enter_context(compiler)
        yield


def _copy_cache(source: Path, target: Path) -> None:
    # The files are code, and a shared temp folder may hold another user's.
    owner = target.parent.stat().st_uid
    stats = ((entry, entry.stat(follow_symlinks=False)) for entry in os.scandir(source))
    own = [(stat.st_mtime, entry.name) for entry, stat in stats if stat.st_uid == owner]
    target.mkdir()
    copied = 0
    for _, name in sorted(own, reverse=True):
        if copied < _MOST_COPIED_BYTES:
            copied += (target / name).write_bytes(read_small(source / name, _MOST_COPIED_BYTES))
