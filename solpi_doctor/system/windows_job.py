"""A Windows job object: the kernel ends all its processes when it closes, or the doctor dies."""

import ctypes
import struct
import subprocess
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

_CREATE_SUSPENDED = 0x4
_SET_QUOTA_AND_TERMINATE = 0x101
_EXTENDED_LIMITS = 9
_KILL_ON_CLOSE = 0x2000
# JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with LimitFlags as its only field that is not 0.
_LIMITS = struct.pack("16xI", _KILL_ON_CLOSE).ljust(144 if sys.maxsize > 2**32 else 112, b"\0")

if sys.platform == "win32":

    def start_in_job(
        command: Sequence[str], cleanup: ExitStack, **options: Any
    ) -> "subprocess.Popen[bytes]":
        """Closing `cleanup` ends the process and all that it started. Raises OSError."""
        import psutil

        kernel = ctypes.WinDLL("kernel32", use_last_error=True)
        job = _succeeded(kernel.CreateJobObjectW(None, None))
        cleanup.callback(kernel.CloseHandle, job)
        _succeeded(kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, _LIMITS, len(_LIMITS)))
        # Suspended, it starts nothing before it is in the job. With a hidden console of its own,
        # it gets no Ctrl-C, and Pi cannot retitle the user's window.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
        process = subprocess.Popen(command, creationflags=flags, **options)
        cleanup.callback(process.wait)
        cleanup.callback(process.kill)
        handle = _succeeded(kernel.OpenProcess(_SET_QUOTA_AND_TERMINATE, False, process.pid))
        cleanup.callback(kernel.CloseHandle, handle)
        _succeeded(kernel.AssignProcessToJobObject(job, handle))
        psutil.Process(process.pid).resume()
        return process

    def _succeeded(result: int) -> int:
        if not result:
            raise ctypes.WinError(ctypes.get_last_error())
        return result
