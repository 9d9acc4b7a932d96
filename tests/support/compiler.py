"""Pi's own compiler, kept running, since to load it takes as long as the rest of Pi's start.

Pi checks each cached file against its source, so a cache cannot change what it does.
"""

import atexit
import json
import os
import subprocess
import threading
from functools import cache
from pathlib import Path

from solpi_doctor.stage.record import PROBE_EXTENSION
from tests.support.paths import CACHE, NODE

_PI = CACHE / "pi-0.85.1" / "node_modules" / "@earendil-works" / "pi-coding-agent"
_MOST_BYTES = 20_000
_MOST_FILES = 200
_one_at_a_time = threading.Lock()


def compile_into(folder, root):
    """The probe, and the small sources under `root`."""
    files = [os.path.realpath(file) for file in (PROBE_EXTENSION, *_sources(root))]
    request = {"cache": str(folder), "files": files[:_MOST_FILES]}
    with _one_at_a_time:
        compiler = _compiler()
        print(json.dumps(request), file=compiler.stdin, flush=True)
        assert compiler.stdout.readline() == "done\n"


def _sources(root):
    for parent, _, names in os.walk(root):
        for path in (os.path.join(parent, name) for name in names):
            is_source = path.endswith((".ts", ".js")) and os.path.isfile(path)
            if is_source and os.path.getsize(path) < _MOST_BYTES:
                yield path


@cache
def _compiler():
    process = subprocess.Popen(
        [NODE, Path(__file__).with_suffix(".cjs"), _PI.resolve() / "package.json"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
        cwd="/",
        env={"NODE_COMPILE_CACHE": str(CACHE / "node-compile-cache")},
    )
    atexit.register(process.communicate)
    return process
