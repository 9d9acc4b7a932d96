"""Runs one command, confined if asked, and ends all that it started when it or the doctor ends.

Usage: warden.py LIFELINE RULESET HELD FILTER COMMAND...

The first three are file descriptors, or -1. The doctor holds the other end of LIFELINE, RULESET is
Landlock's, and HELD keeps the janitor waiting. FILTER is a seccomp program in hex, or empty.
This runs as a program of its own, ahead of each start of Pi, so it imports almost nothing.
"""

import _thread
import ctypes
import os
import sys

_SIGKILL, _SIGPIPE, _SIGXFSZ = 9, 13, 25
_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVS, _LANDLOCK_RESTRICT_SELF = 36, 38, 446
_SET_SECCOMP, _SECCOMP_FILTER, _FILTER_STEP_BYTES = 22, 2, 8
_CANNOT_RUN = 127

if sys.platform != "win32":

    class _Filter(ctypes.Structure):
        _fields_ = (("steps", ctypes.c_ushort), ("program", ctypes.c_char_p))

    def main(lifeline: int, ruleset: int, held: int, calls: bytes, command: list[str]) -> int:
        libc = ctypes.CDLL(None, use_errno=True)
        for descriptor in (lifeline, ruleset, held):
            if descriptor >= 0:
                os.set_inheritable(descriptor, False)
        if sys.platform == "linux":
            # Orphans now fall to this process, so one that forks twice does not get away.
            libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        pid = os.fork()
        if pid == 0:
            _become(command, ruleset, calls, libc)
        os.closerange(0, 3)
        _thread.start_new_thread(_end_with_the_doctor, (lifeline, pid))
        ended, status = os.wait()
        while ended != pid:
            ended, status = os.wait()
        _kill(-pid)
        _end_orphans()
        code = os.waitstatus_to_exitcode(status)
        return code if code >= 0 else 128 - code

    def _become(command: list[str], ruleset: int, calls: bytes, libc: ctypes.CDLL) -> None:
        try:
            os.setpgid(0, 0)
            # Python ignores these two, and a program would inherit that.
            for number in (_SIGPIPE, _SIGXFSZ):
                libc.signal(number, None)
            if ruleset >= 0 or calls:
                libc.prctl(_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
            if calls:
                # A kernel without seccomp still has its Landlock, and the canary tells.
                program = _Filter(len(calls) // _FILTER_STEP_BYTES, calls)
                libc.prctl(_SET_SECCOMP, _SECCOMP_FILTER, ctypes.byref(program), 0, 0)
            if ruleset >= 0 and libc.syscall(_LANDLOCK_RESTRICT_SELF, ruleset, 0):
                raise OSError(ctypes.get_errno(), "the kernel refused to confine it")
            os.execvp(command[0], command)
        except OSError as error:
            print(f"Error: {command[0]} cannot run: {error.strerror}", file=sys.stderr, flush=True)
        finally:
            os._exit(_CANNOT_RUN)

    def _end_with_the_doctor(lifeline: int, pid: int) -> None:
        os.read(lifeline, 1)
        _kill(pid)

    def _end_orphans() -> None:
        try:
            while True:
                if os.waitpid(-1, os.WNOHANG)[0] == 0:
                    for child in _children():
                        _kill(child)
                    os.wait()
        except OSError:
            return

    def _children() -> list[int]:
        found = []
        for name in filter(str.isdigit, os.listdir("/proc")):
            try:
                with open(f"/proc/{name}/stat", "rb") as stat:
                    parent = stat.read().rpartition(b")")[2].split()[1]
            except (OSError, IndexError):
                continue
            if int(parent) == os.getpid():
                found.append(int(name))
        return found

    def _kill(pid: int) -> None:
        try:
            os.kill(pid, _SIGKILL)
        except OSError:
            return

    if __name__ == "__main__":
        lifeline, ruleset, held = map(int, sys.argv[1:4])
        os._exit(main(lifeline, ruleset, held, bytes.fromhex(sys.argv[4]), sys.argv[5:]))
