"""`doctor` with a month of ordinary sessions, against the same install without them.

python -m scripts.benchmark.history
"""

import shutil
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from scripts.benchmark.paired import DOCTOR, Bench
from tests.support.install import SOUND_PI, Install
from tests.support.session_logs import Log

DAYS, SESSIONS_A_DAY, PROMPTS, CALLS_A_PROMPT = 30, 4, 5, 8
# One pair can be off by twice the margin that is in question.
ROUNDS = 31
_OUTPUT = "a line of the file that was read, or of what a command printed\n" * 60
_COST = dict.fromkeys(("input", "output", "cacheRead", "cacheWrite", "total"), 0)


def _session(install: Install, number: int) -> Log:
    start = datetime.now(UTC) - timedelta(days=(number + 1) / SESSIONS_A_DAY)
    log = Log.of_project(install, f"session{number}", start=start)
    for prompt in range(PROMPTS):
        log.prompt()
        for call in range(CALLS_A_PROMPT + 1):
            usage = {"input": 900, "output": 90, "cacheRead": 900 * log.count, "cacheWrite": 0}
            usage |= {"totalTokens": sum(usage.values()), "cost": _COST}
            name = f"call{prompt}-{call}"
            calls = [(name, "bash", {"command": f"cat {name}"})] * (call < CALLS_A_PROMPT)
            log.reply(*calls, usage=usage)
            if calls:
                log.result(name, "bash", _OUTPUT, error=call == 1)
    return log


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        install = Install(Path(scratch), SOUND_PI)
        install.pi("--mode", "rpc", cold=True)
        without = shutil.copytree(install.agent, install.root / "none")
        for number in range(DAYS * SESSIONS_A_DAY):
            _session(install, number)
        Bench(install.project, install.env, ROUNDS).compare(
            "doctor with a month of sessions, against none",
            [DOCTOR],
            [[DOCTOR, "--agent-dir", without]],
            1.1,
        )


if __name__ == "__main__":
    main()
