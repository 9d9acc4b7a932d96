"""What really happens on an install: real Pi, its real folders, and a model on this machine.

Nothing here uses the doctor's code, so that its verdict can be held against this.
"""

import json
import queue
import re
import signal
import subprocess
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import pairwise

from tests.support.install import write
from tests.support.loopback_model import call
from tests.support.tmux import ENDED, pi_under_tmux

FUSION, PACK = "actionFusion", "observationPack"
REDUCER, OCC = "evidencePreservingReducer", "onlineContextCompact"
SILENT_SECONDS = 10
_LONGEST_TIMER_SECONDS = 2
OLDEST = "The oldest words of the session."


@dataclass
class Seen:
    answers: bool = False
    runs_commands: bool = False
    # Whether then_run has the surroundings that bash has.
    has_one_shell: bool = True
    works: dict = field(default_factory=dict)

    @property
    def is_pi_sound(self):
        return self.answers and self.runs_commands and self.has_one_shell


class Task:
    """The model's side. It stands in for the loopback model's list of replies."""

    def __init__(self, install, model, mechanisms):
        self.project, self.requests, self.is_done = install.project, model.requests, False
        self.seen = Seen(works=dict.fromkeys(mechanisms, False))
        self.failed_edit = self.failed_build = self.is_compacting = False
        self._steps = self._all_steps()

    def pop(self, _index):
        reply = next(self._steps, None)
        self.is_done = reply is None
        return reply or {}

    @property
    def last_result(self):
        results = [sent for sent in self.requests[-1]["messages"] if sent["role"] == "tool"]
        return str(results[-1]["content"]) if results else ""

    def _all_steps(self):
        yield call("bash", command='echo "$BOXED" > by-bash')
        self.seen.runs_commands = (self.project / "by-bash").exists()
        steps = {FUSION: self._fuse, PACK: self._pack, REDUCER: self._reduce, OCC: self._compact}
        for mechanism, step in steps.items():
            if mechanism in self.seen.works:
                self.seen.works[mechanism] = yield from step()

    def _fuse(self):
        then_run = {"command": 'echo "$BOXED" > by-write'}
        yield call("write", path="a.txt", content="old", then_run=then_run)
        edits = [{"oldText": "old", "newText": "new"}]
        yield call("edit", path="a.txt", edits=edits, then_run={"command": ": > by-edit; exit 3"})
        by_bash, by_write, by_edit = (
            self.project / f"by-{name}" for name in ("bash", "write", "edit")
        )
        if by_bash.exists() and by_write.exists():
            self.seen.has_one_shell = by_bash.read_text() == by_write.read_text()
        return by_write.exists() and by_edit.exists()

    def _pack(self):
        lines = [f"row {number} of a long table, with many columns in it" for number in range(300)]
        write(self.project / "table.txt", "\n".join(lines))
        yield call("read", path="table.txt")
        for _ in range(3):
            yield call("read", path="by-bash")
        sent = json.dumps(self.requests[-1]["messages"])
        named = re.search(r"obs_[0-9a-f]{24}", sent)
        if not named or lines[150] in sent:
            return False
        yield call("obs_recall", id=named[0], offset=0)
        return lines[150] in self.last_result

    def _reduce(self):
        write(self.project / "build.txt", "compiling one more unit of the build\n" * 150)
        yield call("bash", command="exit 2 # make")
        yield call("bash", command="cat build.txt # make")
        return "sol_pi_evidence_receipt_v1" in self.last_result

    def _compact(self):
        def plan(status):
            steps = [("one", status), ("two", "pending")]
            return [{"id": name, "goal": name, "status": state} for name, state in steps]

        self.is_compacting = True
        for text in (OLDEST, *["Many words, to make the history long. " * 1500] * 3):
            yield call("update_plan", text, steps=plan("in_progress"))
        yield call("update_plan", steps=plan("completed"))
        self.is_compacting = False
        history = [sent for sent in self.requests[-1]["messages"] if sent["role"] == "assistant"]
        return OLDEST not in json.dumps(history)


def witness(install, model, mechanisms, flags=()):
    """Runs one task and a second prompt, as a user would. It changes the install's folders."""
    model.replies = task = Task(install, model, mechanisms)
    command = ["pi", "--offline", "--mode", "rpc", *flags]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        command, cwd=install.project, env=install.warm_env(), bufsize=0, **pipes
    ) as pi:
        events = queue.SimpleQueue()
        threading.Thread(target=_read_events, args=(pi, events), daemon=True).start()
        try:
            task.seen.answers = _prompt(pi, events, task) and _prompt(pi, events, task)
        finally:
            pi.kill()
    # A run that OCC stranded is OCC's fault, not Pi's.
    task.seen.answers |= task.is_compacting and pi.returncode == -signal.SIGKILL
    if FUSION in mechanisms:
        task.seen.works[FUSION] &= task.failed_edit and all(map(_offers_then_run, model.requests))
    if REDUCER in mechanisms:
        task.seen.works[REDUCER] &= task.failed_build
    return task.seen


def _read_events(pi, events):
    with suppress(OSError, ValueError), open(pi.stdout.fileno(), "rb", closefd=False) as lines:
        for line in lines:
            # A status line can be redrawn for ever, while Pi does nothing.
            with suppress(ValueError):
                if b'"extension_ui_request"' not in line:
                    events.put(json.loads(line))
    events.put(None)


def _prompt(pi, events, task):
    """Whether Pi settles with the task done, before it ends or falls silent."""
    task.is_done = False
    try:
        pi.stdin.write(b'{"type": "prompt", "message": "Go."}\n')
        while event := events.get(timeout=SILENT_SECONDS):
            if event.get("type") == "tool_execution_end" and event["toolName"] == "edit":
                task.failed_edit = event["isError"]
            elif event.get("type") == "tool_execution_end" and event["toolName"] == "bash":
                task.failed_build |= event["isError"]
            elif event.get("type") == "response" and not event["success"]:
                return False
            elif event.get("type") == "agent_settled" and task.is_done:
                return True
    except (queue.Empty, OSError):
        return False
    return False


def _offers_then_run(request):
    tools = {tool["function"]["name"]: tool["function"] for tool in request.get("tools", ())}
    schemas = (tools.get(name, {}).get("parameters", {}) for name in ("edit", "write"))
    return not tools or all("then_run" in schema.get("properties", {}) for schema in schemas)


@dataclass
class Day:
    survives: bool = False
    keeps_cache: bool = True
    # Whether the screen warned of a resource, or a package's editor was not drawn.
    loses_something: bool = False


def live_the_day(install, model, flags=()):
    """Under tmux: three prompts, /compact, /new, a pause for old timers, and one more prompt."""
    model.replies, model.requests = [], []
    install.settings(compaction={"keepRecentTokens": 1})
    day = Day()
    with pi_under_tmux(install, *flags) as screen:

        def does(line, *ends, count=1):
            screen.enter(line)
            try:
                return screen.shown(ENDED, *ends, count=count) != ENDED
            except AssertionError:
                # Pi hangs.
                return False

        drawn = screen.tmux("capture-pane", "-p")
        lost_editor = "by second" in drawn and "by first" not in drawn
        day.loses_something = lost_editor or "collision" in screen.text
        if not all(does(f"Task {count}.", "DONE", count=count) for count in (1, 2, 3)):
            return day
        sent = [request["messages"] for request in model.requests]
        day.keeps_cache = any(now[: len(then)] == then for then, now in pairwise(sent))
        does("/compact", "Compacted from", "Compaction", "rror")
        if does("/new", "New session started"):
            time.sleep(_LONGEST_TIMER_SECONDS)
            day.survives = does("Go on.", "DONE", count=screen.text.count("DONE") + 1)
    return day
