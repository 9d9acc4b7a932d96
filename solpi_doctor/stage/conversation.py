"""One run of the staged Pi, from its start to its end, as a raw record."""

import json
import subprocess
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from solpi_doctor.stage.folder import Stage
from solpi_doctor.stage.launch import launch
from solpi_doctor.stage.rpc import Message, PiEndedError, Rpc
from solpi_doctor.stage.script import PROBE_NAME, Request, Script
from solpi_doctor.system.json_file import read_json_file

PROBE_EXTENSION = str(Path(__file__).with_name("probe.js"))

# How long an idle Pi is given to begin a run that an extension has delayed or queued.
_GRACE_SECONDS = 1.0


@dataclass
class RunRecord:
    ending: Literal["finished", "timeout", "exited", "probe-absent"] = "finished"
    exit_status: int | None = None
    stderr: str = ""
    answer: dict[str, Any] = field(default_factory=dict)
    errors: list[Message] = field(default_factory=list)
    compactions: list[Message] = field(default_factory=list)


@dataclass(frozen=True)
class Part:
    """The doctor's side of the conversation. `route` is the provider and model to look up."""

    script: Script
    route: tuple[str, str]
    at_first_request: Callable[[RunRecord], None]


def converse(
    stage: Stage,
    command: list[str],
    environment: dict[str, str],
    part: Part,
    deadline: float,
) -> RunRecord:
    """Raises OSError when Pi cannot be executed."""
    record = RunRecord()
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)

    def listen(message: Message) -> None:
        kind = message.get("type")
        if kind == "extension_error":
            record.errors.append(message)
        elif kind == "compaction_end":
            record.compactions.append(message)
        elif kind == "extension_ui_request" and message.get("title") == PROBE_NAME:
            request = Request.of(json.loads(message["placeholder"]))
            if request.kind == "main" and not record.answer:
                record.answer, record.stderr = _answer(stage), rpc.stderr()
                part.at_first_request(record)
            reply = part.script.reply(request)
            rpc.send(
                type="extension_ui_response", id=message["id"], value=json.dumps(asdict(reply))
            )

    with launch(stage, command, cwd=stage.project, env=environment, **pipes) as process:
        rpc = Rpc(process, deadline, listen)
        try:
            _drive(rpc, part, record)
        except TimeoutError:
            record.ending = "timeout"
        except PiEndedError:
            record.ending, record.exit_status = "exited", process.returncode
    rpc.close()
    record.answer, record.stderr = _answer(stage), rpc.stderr()
    return record


def _answer(stage: Stage) -> dict[str, Any]:
    return read_json_file(stage.root / "answer.json").value or {}


def _drive(rpc: Rpc, part: Part, record: RunRecord) -> None:
    listed = (rpc.call("get_commands").get("data") or {}).get("commands", ())
    # Pi sends an unknown slash command to the user's model as a prompt.
    if not any(command.get("name") == PROBE_NAME for command in listed):
        record.ending = "probe-absent"
        return
    rpc.call("prompt", message=f"/{PROBE_NAME} {json.dumps(part.route)}")
    if (_state(rpc).get("model") or {}).get("provider") != PROBE_NAME:
        return
    rpc.call("prompt", message="Run the scripted task.")
    busy_at = time.monotonic()
    while time.monotonic() - busy_at < _GRACE_SECONDS:
        message = rpc.next()
        if message and message.get("type") not in ("agent_end", "agent_settled"):
            continue
        state = _state(rpc)
        if state.get("isStreaming") or state.get("isCompacting"):
            busy_at = time.monotonic()
        elif part.script.is_over:
            return


def _state(rpc: Rpc) -> Message:
    return rpc.call("get_state").get("data") or {}
