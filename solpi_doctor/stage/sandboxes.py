"""What each system's kernel is asked to forbid. Only the canary tells what it does forbid."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from solpi_doctor.install.probe import Confinement
from solpi_doctor.stage.call_filter import call_filter

_HARMLESS_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx")
# A later rule outweighs an earlier one. Mach services would act for the process, outside the
# sandbox; the one that is allowed looks up users' names.
_MACOS_PROFILE = """
(version 1)
(allow default)
(deny file-write* network-outbound signal mach-lookup appleevent-send lsopen)
(allow file-write* (subpath (param "STAGE")))
(allow file-write-data (regex #"^/dev/(null|zero|ptmx|fd/[0-9]+)$"))
(allow network-outbound (remote unix-socket (subpath (param "STAGE"))))
(allow signal (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
"""


class Rules(NamedTuple):
    enforced: Confinement
    # Landlock's ruleset and a seccomp program, for the warden to apply.
    descriptor: int = -1
    call_filter: bytes = b""
    # The words that go ahead of a command.
    prefix: tuple[str, ...] = ()
    # False with --no-sandbox.
    is_wanted: bool = True


@contextmanager
def system_rules(root: Path) -> Iterator[Rules]:
    if sys.platform == "linux":
        yield from _linux(root)
    elif sys.platform == "darwin":
        prefix = ("/usr/bin/sandbox-exec", "-D", f"STAGE={root}", "-p", _MACOS_PROFILE)
        yield Rules(Confinement(), prefix=prefix)
    else:
        yield Rules(Confinement(why_not="this system offers no sandbox"))


def _linux(root: Path) -> Iterator[Rules]:
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope

    def without_landlock(why: str) -> Rules:
        return Rules(Confinement(why_not=why), call_filter=call_filter())

    reading = AccessFS.EXECUTE | AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.IOCTL_DEV
    try:
        ruleset = Ruleset(
            handled_fs=~reading,
            handled_net=AccessNet.CONNECT_TCP | AccessNet.CONNECT_SEND_UDP,
            scoped=Scope.ABSTRACT_UNIX_SOCKET | Scope.SIGNAL,
        )
    except OSError:
        yield without_landlock("this kernel offers no Landlock")
        return
    with ruleset:
        if AccessFS.REFER not in ruleset.handled_fs:
            yield without_landlock("this kernel's Landlock would refuse to move any file")
            return
        ruleset.allow_path(root, ~reading)
        for device in _HARMLESS_DEVICES:
            with suppress(OSError):
                ruleset.allow_path(device, AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        # Of the rules that matter here, this one came last.
        is_whole = AccessNet.CONNECT_SEND_UDP in ruleset.handled_net
        yield Rules(
            Confinement(landlock_abi=ruleset.abi_version),
            ruleset.fileno(),
            b"" if is_whole else call_filter(),
        )
