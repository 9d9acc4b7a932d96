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
_LOOPBACK = "".join(rf"\\x{byte:x}" for byte in b"127.0.0.1")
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
    calls = ",".join(
        f"?{name}" for name in f"{_OPENING} {_CHANGING} {_REACHING} getsockname".split()
    )
    options = ["-f", "--seccomp-bpf", "-qq", "-y", "-xx", "-e", f"trace={calls}", "-o", log]
    # Neither may hide or add a write: io_uring bypasses strace, and bytecode is Python's own.
    env = env | {"UV_USE_IO_URING": "0", "PYTHONDONTWRITEBYTECODE": "1"}
    words = list(map(str, ["strace", *options, *command]))
    ended = subprocess.run(words, cwd=cwd, env=env, capture_output=True, text=True, timeout=300)
    assert "strace:" not in ended.stderr
    trace = Trace(ended.returncode, ended.stdout, set(), [])
    text = log.read_text()
    # The canary aims at listeners of the doctor's own, which it opens before it starts anything.
    doctor = text.split(maxsplit=1)[0]
    own_ports = {"0", *re.findall(rf"(?m)^{doctor} .*getsockname.*?htons\((\d+)\)", text)}
    for name, arguments in _CALL.findall(text):
        if name == "getsockname":
            continue
        if name in _REACHING.split():
            own = re.search(rf"htons\((\d+)\), sin_addr=inet_addr\(\"{_LOOPBACK}\"", arguments)
            if not own or own[1] not in own_ports:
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
