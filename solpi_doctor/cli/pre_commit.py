"""The pre-commit hook: `check-config` for each file that pre-commit passes."""

import os
import subprocess
import sys
from collections.abc import Sequence


def check_each(arguments: Sequence[str]) -> int:
    """Print the reports that fail. An option with a value must be one word: `--schema=FILE`."""
    options = [word for word in arguments if word.startswith("-") and not os.path.lexists(word)]
    command = [sys.executable, "-P", "-m", "solpi_doctor", "check-config", *options]
    worst = 0
    for file in (word for word in arguments if word not in options):
        run = subprocess.run([*command, f"--config={file}"], stdout=subprocess.PIPE, check=False)
        if run.returncode:
            sys.stdout.buffer.write(run.stdout + b"\n")
            worst = max(worst, abs(run.returncode))
    return worst


if __name__ == "__main__":
    sys.exit(check_each(sys.argv[1:]))
