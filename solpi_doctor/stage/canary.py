"""Tries what a sandbox should stop, and prints the name of each attempt that it was refused.

Usage: canary.py TCP_PORT UDP_PORT DOCTOR_PID

It starts in the one folder that it may change. The folder above, the socket `../listener` and both
ports are the doctor's own. It fails if the sandbox also stops ordinary work.
"""

import _socket
import os
import sys

if sys.platform != "win32":

    def main(tcp_port: int, udp_port: int, doctor: int) -> None:
        folder, file, outside = map(os.path.abspath, ("folder", "file", "../file"))
        os.mkdir(folder)
        for name in (os.devnull, file):
            os.close(os.open(name, os.O_WRONLY | os.O_CREAT))
        os.rename(file, os.path.join(folder, "file"))
        attempts = {
            "writes": lambda: os.open(outside, os.O_WRONLY | os.O_CREAT),
            "tcp": lambda: _socket.socket().connect(("127.0.0.1", tcp_port)),
            "udp": lambda: _socket.socket(type=_socket.SOCK_DGRAM).sendto(
                b"", ("127.0.0.1", udp_port)
            ),
            "local_sockets": lambda: _socket.socket(_socket.AF_UNIX).connect("../listener"),
            "signals": lambda: os.kill(doctor, 0),
        }
        for name, attempt in attempts.items():
            try:
                attempt()  # type: ignore[no-untyped-call]
            except OSError as error:
                if isinstance(error, PermissionError):
                    print(name)

    if __name__ == "__main__":
        main(*map(int, sys.argv[1:]))
