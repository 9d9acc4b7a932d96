"""What the kernel forbids a staged process: Landlock's rules, as far as this kernel has them."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from solpi_doctor.install.probe import Confinement

_HARMLESS_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/ptmx")


class Rules(NamedTuple):
    enforced: Confinement
    # Landlock's ruleset, for the warden to apply.
    descriptor: int = -1


@contextmanager
def rules_for(root: Path, *, sandbox: bool) -> Iterator[Rules]:
    if sys.platform != "linux":
        yield Rules(Confinement(why_not="only Linux has Landlock"))
    elif not sandbox:
        yield Rules(Confinement(processes=True, why_not="--no-sandbox was given"))
    else:
        yield from _landlock(root)


def _landlock(root: Path) -> Iterator[Rules]:
    from landlockpy import AccessFS, AccessNet, Ruleset, Scope

    reading = AccessFS.EXECUTE | AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.IOCTL_DEV
    try:
        ruleset = Ruleset(
            handled_fs=~reading,
            handled_net=AccessNet.CONNECT_TCP | AccessNet.CONNECT_SEND_UDP,
            scoped=Scope.ABSTRACT_UNIX_SOCKET | Scope.SIGNAL,
        )
    except OSError:
        yield Rules(Confinement(processes=True, why_not="this kernel offers no Landlock"))
        return
    with ruleset:
        ruleset.allow_path(root, ~reading)
        for device in _HARMLESS_DEVICES:
            with suppress(OSError):
                ruleset.allow_path(device, AccessFS.WRITE_FILE | AccessFS.TRUNCATE)
        enforced = Confinement(
            landlock_abi=ruleset.abi_version,
            writes=True,
            tcp=AccessNet.CONNECT_TCP in ruleset.handled_net,
            udp=AccessNet.CONNECT_SEND_UDP in ruleset.handled_net,
            local_sockets=AccessFS.RESOLVE_UNIX in ruleset.handled_fs,
            processes=True,
        )
        yield Rules(enforced, ruleset.fileno())
