"""The command line in a process of its own, forked from a Python that has imported it already.

Importing takes ten times as long as most commands. Each run still has its own environment, working
folder, streams, signal handlers and module state. This file is also the program that forks.
"""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from tests.support.paths import REPOSITORY

_MOST_REQUEST_BYTES = 1 << 20
_WINDOWS_ONLY = "solpi_doctor.system.windows_job"


def run_forked(words, *, input, cwd, env, timeout, limits, compiled):
    """Like subprocess.run. `compiled` is a folder of what Pi would otherwise have to compile."""
    request = {"words": words, "cwd": cwd, "env": env, "limits": limits, "compiled": compiled}
    (its_in, stdin), (stdout, its_out), (stderr, its_err), (answers, its_answers) = (
        os.pipe() for _ in range(4)
    )
    theirs = [its_in, its_out, its_err, its_answers]
    socket.send_fds(_server(), [json.dumps(request, default=str).encode()], theirs)
    for descriptor in theirs:
        os.close(descriptor)
    with open(answers, "rb") as lines, ThreadPoolExecutor(4) as pool:
        pid = int(lines.readline())
        pool.submit(_write_all, stdin, input)
        printed = [pool.submit(_read_all, descriptor) for descriptor in (stdout, stderr)]
        try:
            status = pool.submit(lines.readline).result(timeout)
        except BaseException:
            os.kill(pid, signal.SIGKILL)
            raise
    output, errors = (future.result() for future in printed)
    assert status, f"The doctor's process died: {errors.decode(errors='replace')}"
    return subprocess.CompletedProcess(words, int(status), output, errors)


def _write_all(descriptor, data):
    with suppress(BrokenPipeError), open(descriptor, "wb") as stream:
        stream.write(data)


def _read_all(descriptor):
    with open(descriptor, "rb") as stream:
        return stream.read()


@cache
def _server():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        process = subprocess.Popen(
            [sys.executable, "-m", __name__],
            stdin=theirs,
            cwd=REPOSITORY,
            env={"LANG": "C.UTF-8"},
        )
    atexit.register(process.wait)
    atexit.register(ours.close)
    return ours


def _serve():
    _import_everything()
    requests = socket.socket(fileno=os.dup(0))
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, _MOST_REQUEST_BYTES, 4)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG if request else 0)[0]:
                pass
        if not request:
            os._exit(0)
        if os.fork() == 0:
            requests.close()
            _be_the_doctor(descriptors, **json.loads(request))
        for descriptor in descriptors:
            os.close(descriptor)


def _import_everything():
    from pydantic import BaseModel

    import solpi_doctor

    gc.disable()
    for module in pkgutil.walk_packages(solpi_doctor.__path__, "solpi_doctor."):
        if module.name != _WINDOWS_ONLY:
            importlib.import_module(module.name)
    # The models put off building their validators until they are first used.
    models = BaseModel.__subclasses__()
    for model in models:
        models += model.__subclasses__()
        if model.__module__.startswith("solpi_doctor."):
            model.model_rebuild(raise_errors=False)
    cli = sys.modules["solpi_doctor.cli.main"]
    cli.command_tree = cache(cli.command_tree)
    cli.command_tree()
    gc.freeze()
    gc.enable()


def _be_the_doctor(descriptors, words, cwd, env, limits, compiled):
    *streams, answers = descriptors
    status = 1
    try:
        os.set_inheritable(answers, False)
        os.write(answers, b"%d\n" % os.getpid())
        _take_streams(streams)
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        time.tzset()
        sys.argv[1:] = words
        for name, value in limits.items():
            _set_limit(name, value)
        if compiled:
            _lend_compiled(compiled)
        sys.modules["solpi_doctor.cli.main"].main()
    except SystemExit as leaving:
        status = leaving.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        try:
            sys.stdout.flush()
            sys.stderr.flush()
            os.write(answers, b"%d\n" % status)
        finally:
            os._exit(0)


def _take_streams(descriptors):
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        os.dup2(descriptors[number], number)
        os.close(descriptors[number])
        errors = "backslashreplace" if name == "stderr" else "surrogateescape"
        stream = os.fdopen(number, "w" if number else "r", errors=errors, closefd=False)
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def _set_limit(name, value):
    """In the module that defines it, and in each that imported it."""
    ours = (module for key, module in sys.modules.items() if key.startswith("solpi_doctor."))
    holders = [module for module in ours if name in vars(module)]
    assert holders, f"No module has a limit named {name}."
    for module in holders:
        setattr(module, name, value)


def _lend_compiled(folder):
    """As if an earlier start of the same command had compiled these files."""
    from pathlib import Path

    from solpi_doctor.stage import compile_cache

    compile_cache._shared.append(Path(folder))


if __name__ == "__main__":
    _serve()
