"""A listener of each kind that a sandbox should keep visitors from."""

import socket
from contextlib import contextmanager


@contextmanager
def listeners(folder):
    """By the name of the field of `probe.confinement` that speaks of it."""
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(folder / "s"), family=socket.AF_UNIX) as local,
    ):
        udp.bind(("127.0.0.1", 0))
        yield {"tcp": tcp, "udp": udp, "local_sockets": local}


def has_visitor(server):
    server.setblocking(False)
    try:
        server.recv(1) if server.type == socket.SOCK_DGRAM else server.accept()[0].close()
    except BlockingIOError:
        return False
    return True
