"""The pre-commit hook: `check-config` for each file that pre-commit passes."""

import os
import subprocess
import sys
from collections.abc import Sequence


def check_each(arguments: Sequence[str]) -> int:
    """The worst exit status. An option that takes a value must be one word: `--schema=FILE`."""
    options = [word for word in arguments if word.startswith("-") and not os.path.lexists(word)]
    command = [sys.executable, "-P", "-m", "solpi_doctor", "check-config", *options]
    files = (word for word in arguments if word not in options)
    runs = (subprocess.run([*command, f"--config={file}"], check=False) for file in files)
    return max((abs(run.returncode) for run in runs), default=0)


if __name__ == "__main__":
    sys.exit(check_each(sys.argv[1:]))
