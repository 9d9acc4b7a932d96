"""The command line in a process of its own, forked from a Python that has imported it already.

Importing takes ten times as long as most commands. Each run still has its own environment, working
folder, streams, signal handlers and module state. This file is also the program that forks.
"""

import atexit
import gc
import importlib
import json
import os
import pickle
import pkgutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import redirect_stdout, suppress
from functools import cache
from pathlib import Path

from tests.support.paths import REPOSITORY

_MOST_REQUEST_BYTES = 1 << 20
_WINDOWS_ONLY = "solpi_doctor.system.windows_job"


def run_forked(words, *, input, cwd, env, timeout, **setup):
    """Like subprocess.run. `setup` has the limits, the compiled files and the prelude."""
    request = {"words": words, "cwd": cwd, "env": env, **setup}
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
    _rehearse(cli.command_tree())
    gc.freeze()
    gc.enable()


def _rehearse(commands):
    """Compiles the patterns, and imports the libraries, that nearly every run needs."""
    (log,) = (REPOSITORY / "examples").glob("*.jsonl")
    stand_in = REPOSITORY / "tests" / "compat" / "stand_in"
    runs = (
        ["doctor", "--static", "--json", "--", "-e", str(stand_in)],
        ["status", "--static", "--session", str(log)],
    )
    with tempfile.TemporaryDirectory() as home, open(os.devnull, "w") as nowhere:
        os.environ.update(HOME=home, PATH=home)
        for name, *words in runs:
            # A fault here is for the tests to report, each in its own run.
            with redirect_stdout(nowhere), suppress(Exception):
                commands([name, "--project", home, *words], standalone_mode=False)


def _be_the_doctor(descriptors, words, cwd, env, limits, compiled, prelude):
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
            _replace(name, value)
        if compiled:
            _lend_compiled(compiled)
        exec(prelude, {})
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


def _replace(name, value):
    """In the module that defines it, and in each that imported it."""
    ours = (module for key, module in sys.modules.items() if key.startswith("solpi_doctor."))
    holders = [module for module in ours if name in vars(module)]
    assert holders, f"No module has the name {name}."
    for module in holders:
        setattr(module, name, value)


def keep_facts(file):
    """As a prelude: what the command examines is pickled into `file`."""
    from solpi_doctor.examine.examine import examine_files

    def examine_and_keep(*arguments, **options):
        facts = examine_files(*arguments, **options)
        Path(file).write_bytes(pickle.dumps(facts))
        return facts

    _replace("examine_files", examine_and_keep)


def _lend_compiled(folder):
    """As if an earlier start of the same command had compiled these files."""
    from solpi_doctor.stage import compile_cache

    compile_cache._shared.append(Path(folder))


if __name__ == "__main__":
    _serve()
