"""A seccomp program that refuses the system calls which an older Landlock has no rule for."""

import errno
import platform
import struct
from typing import NamedTuple

_LOAD, _AND, _IF_EQUAL, _RETURN = 0x20, 0x54, 0x15, 0x06
# Offsets in the kernel's `seccomp_data`.
_CALL, _ARCHITECTURE, _SECOND_ARGUMENT = 0, 4, 24
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES
_SOCKET_TYPE, _DATAGRAM = 0xF, 2


class _Numbers(NamedTuple):
    architecture: int
    socket: int
    connect: int
    truncate: int


_MACHINES = {
    "x86_64": _Numbers(0xC000003E, 41, 42, 76),
    "aarch64": _Numbers(0xC00000B7, 198, 203, 45),
}


def call_filter() -> bytes:
    """No `connect`, no datagram socket and no `truncate` by path. Empty on other processors."""
    numbers = _MACHINES.get(platform.machine())
    if numbers is None:
        return b""
    # A test is followed by how many steps it skips when it holds, and when it does not.
    steps = (
        (_LOAD, 0, 0, _ARCHITECTURE),
        (_IF_EQUAL, 0, 8, numbers.architecture),
        (_LOAD, 0, 0, _CALL),
        (_IF_EQUAL, 5, 0, numbers.connect),
        (_IF_EQUAL, 4, 0, numbers.truncate),
        (_IF_EQUAL, 0, 4, numbers.socket),
        (_LOAD, 0, 0, _SECOND_ARGUMENT),
        (_AND, 0, 0, _SOCKET_TYPE),
        (_IF_EQUAL, 0, 1, _DATAGRAM),
        (_RETURN, 0, 0, _REFUSE),
        (_RETURN, 0, 0, _ALLOW),
    )
    return b"".join(struct.pack("HBBI", *step) for step in steps)
