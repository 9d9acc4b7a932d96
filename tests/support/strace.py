"""What a command and all its children really do to files and the network."""

import os
import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

_OPENING = "open openat openat2"
_CHANGING = """creat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 link linkat
    symlink symlinkat mknod mknodat truncate chmod fchmod fchmodat chown fchown lchown fchownat
    utime utimes utimensat futimesat setxattr lsetxattr fsetxattr removexattr lremovexattr
    fremovexattr"""
_REACHING = "connect bind sendto sendmsg sendmmsg"
_CALL = re.compile(r"\d+ +(\w+)\((.*)")
_HEX = r"((?:\\x\w\w)*)"
# A name, with the folder that it counts from; or a descriptor by itself.
_PATH = re.compile(rf'(?:<{_HEX}>[^,"]*, )?"{_HEX}"|<{_HEX}>')
_NO_FILES = ("/dev/null", "/dev/tty")


@dataclass
class Trace:
    status: int
    stdout: str
    # Attempts count too, whether or not they succeed.
    written: set
    connections: list

    def written_outside(self, *allowed):
        return {path for path in self.written if not any(map(path.is_relative_to, allowed))}


def traced(command, log, cwd, env):
    calls = ",".join(f"?{name}" for name in f"{_OPENING} {_CHANGING} {_REACHING}".split())
    options = ["-f", "--seccomp-bpf", "-qq", "-y", "-xx", "-e", f"trace={calls}", "-o", log]
    # Neither may hide or add a write: io_uring bypasses strace, and bytecode is Python's own.
    env = env | {"UV_USE_IO_URING": "0", "PYTHONDONTWRITEBYTECODE": "1"}
    words = list(map(str, ["strace", *options, *command]))
    ended = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert "strace:" not in ended.stderr
    trace = Trace(ended.returncode, ended.stdout, set(), [])
    for name, arguments in _CALL.findall(log.read_text()):
        if name in _REACHING.split():
            trace.connections += re.findall(r"AF_INET.*", arguments)
        elif name not in _OPENING.split() or re.search(
            "O_WRONLY|O_RDWR|O_CREAT|O_TRUNC", arguments
        ):
            trace.written.update(_paths(name, arguments.partition(") = ")[0], cwd))
    return trace


def _paths(call, arguments, cwd):
    """A bare relative name is taken to be in `cwd`, where no write is allowed."""
    found = _PATH.findall(arguments)
    for parts in found[1:] if call.startswith("symlink") else found:
        names = (os.fsdecode(bytes.fromhex(part.replace("\\x", ""))) for part in parts)
        path = os.path.normpath(os.path.join(cwd, *names))
        if path not in _NO_FILES:
            yield Path(path)
