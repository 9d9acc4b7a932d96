"""Real Node as an oracle: one process that answers one question after another."""

import json
import subprocess
from contextlib import contextmanager

from tests.support.paths import NODE

_LOOP = """
require("node:readline").createInterface({input: process.stdin}).on("line", (line) => {
  console.log(JSON.stringify({result: answer(Buffer.from(line, "hex"))}));
});
"""


@contextmanager
def oracle(function):
    """Yields `ask(data)`, which gives what the JavaScript function returns for a Buffer."""
    command = [NODE, "-e", f"const answer = {function};{_LOOP}"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as node:

        def ask(data):
            node.stdin.write(data.hex().encode() + b"\n")
            node.stdin.flush()
            return json.loads(node.stdout.readline())["result"]

        yield ask
