"""Kernels that confine less than this one does."""

import ctypes
import errno
import os
import struct

from tests.support.install import write

# Set this to run any tests as on a system with no sandbox.
IS_HIDDEN = bool(os.environ.get("HIDE_SANDBOX"))

_SET_NO_NEW_PRIVS, _SET_SECCOMP, _FILTER = 38, 22, 2
_CREATE_RULESET = 444
_PRCTL = {"x86_64": 157, "aarch64": 167}


def hide_sandbox():
    """Also as `preexec_fn`: Landlock and seccomp then answer ENOSYS, here and in every child."""
    steps = (
        (0x20, 0, 0, 0),
        (0x15, 3, 0, _CREATE_RULESET),
        (0x15, 0, 3, _PRCTL[os.uname().machine]),
        (0x20, 0, 0, 16),
        (0x15, 0, 1, _SET_SECCOMP),
        (0x06, 0, 0, 0x00050000 | errno.ENOSYS),
        (0x06, 0, 0, 0x7FFF0000),
    )
    program = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    described = struct.pack("HP", len(steps), ctypes.addressof(program))
    libc = ctypes.CDLL(None)
    assert libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0
    libc.prctl(_SET_SECCOMP, _FILTER, described, 0, 0)
    assert libc.syscall(_CREATE_RULESET, None, 0, 1) < 0


def emulate_landlock(install, abi):
    """The doctor is told this ABI, and the kernel then enforces only the rules that it has."""
    folder = install.root / "old-kernel"
    told = f"from landlockpy import _syscall\n_syscall.abi_version = lambda: {abi}\n"
    write(folder / "sitecustomize.py", told)
    install.env["PYTHONPATH"] += f"{os.pathsep}{folder}"
