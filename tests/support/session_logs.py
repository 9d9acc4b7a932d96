"""Writing small session logs in Pi's format, and finding the recorded ones."""

import hashlib
import json
from datetime import UTC, datetime, timedelta

from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.checks.policies import SESSION
from solpi_doctor.checks.sessions.activity import Enabled
from solpi_doctor.commands.status import report_of
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.sessions.store import project_folder_name, session_at
from solpi_doctor.report.doctor import Mechanism
from solpi_doctor.solpi.activity.session_facts import gather_session
from solpi_doctor.solpi.activity.timeline import read_timeline
from solpi_doctor.solpi.config.file import MECHANISMS
from solpi_doctor.solpi.observation import observation_of
from tests.support.paths import CAPTURES

RECORDED_LOGS = sorted(CAPTURES.glob("*/*/agent/sessions/*/*.jsonl"))
WROTE = "Successfully wrote to a.py"
NOT_MUTATED = (
    "[then_run:skipped] The file mutation did not complete successfully; the command was not run."
)


def recorded_log(name):
    """The latest log of `<Pi version>/<scenario>`."""
    return max((CAPTURES / name).glob("agent/sessions/*/*.jsonl"))


def scenario_of(log):
    return "/".join(log.relative_to(CAPTURES).parts[:2])


def truth_of(log):
    expected = json.loads((log.parents[3] / "expected.json").read_bytes())
    return expected | expected.get("bySession", {}).get(session_at(str(log)).id, {})


def events_of(path, event_type):
    timeline = read_timeline(session_at(str(path)))
    return [event for event in timeline.events if event.type == event_type]


def session_status(path, enabled=None):
    """The half of `status` that comes from the log."""
    nowhere = Locations(home="/none", project="/none", agent_dir="/none")
    states = {key: Mechanism(enabled=(enabled or {}).get(key)) for key in MECHANISMS}
    facts = gather_session(nowhere, str(path))
    findings = diagnose(facts, Enabled(enabled or {}), CommandTarget(nowhere), policy=SESSION)
    return report_of(facts, states, findings)


def verdicts(path, **known):
    return {(found.code, found.severity) for found in session_status(path, **known).findings}


class Log:
    """Each entry is written at once, as a child of `leaf`. Set `leaf` to branch."""

    def __init__(self, folder, session_id="abcd1234", cwd="/project", start=None, **header):
        folder.mkdir(parents=True, exist_ok=True)
        self.id, self.leaf, self.count = session_id, None, 0
        self.time = start or datetime(2026, 1, 1, tzinfo=UTC)
        self.path = folder / f"{self.time:%Y-%m-%dT%H-%M-%S}-000Z_{session_id}.jsonl"
        self.root = folder / "sol-pi" / session_id
        fields = {"version": 3, "id": session_id, "timestamp": self.now(), "cwd": str(cwd)}
        self.write({"type": "session"} | fields | header)

    @classmethod
    def of_project(cls, doctor, session_id="abcd1234", project=None, **more):
        project = project or doctor.project
        folder = doctor.agent / "sessions" / project_folder_name(str(project))
        return cls(folder, session_id, project, **more)

    def fork(self, session_id, start=None):
        """A new log beside this one, with a copy of its entries."""
        header, _, entries = self.path.read_bytes().partition(b"\n")
        start = start or self.time + timedelta(seconds=1)
        cwd = json.loads(header)["cwd"]
        fork = Log(self.path.parent, session_id, cwd, start, parentSession=str(self.path))
        fork.write(entries)
        fork.leaf, fork.count = self.leaf, self.count
        return fork

    def now(self):
        return self.time.isoformat(timespec="milliseconds").replace("+00:00", "Z")

    def write(self, line):
        with self.path.open("ab") as stream:
            stream.write(line if isinstance(line, bytes) else json.dumps(line).encode() + b"\n")

    def entry(self, kind, seconds=0.01, **fields):
        self.count += 1
        self.time += timedelta(seconds=seconds)
        tree = {"id": f"e{self.count:07}", "parentId": self.leaf, "timestamp": self.now()}
        self.write({"type": kind, **tree, **fields})
        self.leaf = tree["id"]
        return self.leaf

    def message(self, role, seconds=0.01, **fields):
        return self.entry("message", seconds, message={"role": role, **fields})

    def prompt(self, text="Go on."):
        return self.message("user", content=[{"type": "text", "text": text}])

    def tools(self, *names, fused=()):
        added = [
            {"name": name, "parameters": {"properties": {"then_run": {}} if name in fused else {}}}
            for name in names
        ]
        return self.message("system", content="", toolsAdded=added)

    def reply(self, *calls, **fields):
        """Each call is `(id, tool, arguments)`."""
        keys = ("id", "name", "arguments")
        content = [{"type": "toolCall", **dict(zip(keys, call, strict=True))} for call in calls]
        usual = {"provider": "mock", "model": "main", "stopReason": "toolUse" if calls else "stop"}
        return self.message("assistant", **{"content": content} | usual | fields)

    def result(self, call_id, tool, *blocks, error=False, **fields):
        content = [{"type": "text", "text": text} for text in blocks]
        named = {"toolCallId": call_id, "toolName": tool}
        return self.message("toolResult", **named, content=content, isError=error, **fields)

    def call(self, call_id, tool, arguments, *blocks, **result):
        self.reply((call_id, tool, arguments))
        return self.result(call_id, tool, *blocks, **result)

    def bash(self, call_id, command, output="ok\n", **result):
        return self.call(call_id, "bash", {"command": command}, output, **result)

    def fused(self, call_id, *blocks, command="check", path="a.py", **result):
        arguments = {"path": path, "content": "x", "then_run": {"command": command}}
        return self.call(call_id, "write", arguments, *blocks, **result)

    def failing(self, call_id, command="check"):
        text = f"{WROTE}\n\n[then_run:failed]\n\nno\n\nCommand exited with code 1"
        return self.fused(call_id, text, command=command, error=True)

    def passing(self, call_id, command="check"):
        return self.fused(call_id, WROTE, "[then_run:succeeded]\nok\n", command=command)

    def packed(self, call_id, saved):
        """A long output, and one request from which `saved` bytes were kept. Gives its id."""
        text = "x" * 20_000
        self.bash(call_id, "cat", text)
        object_id = observation_of("bash", call_id, text).id
        self.ledger("placeholder", object_id, originalBytes=saved + 100, placeholderBytes=100)
        return object_id

    def custom(self, custom_type, seconds=0.01, **data):
        return self.entry("custom", seconds, customType=custom_type, data=data)

    def journal(self, kind, **data):
        return self.custom("sol-pi-evidence-preserving-reducer-v1", kind=kind, **data)

    def occ_state(self):
        return self.custom("sol-pi-online-context-state-v1", version=1)

    def boundary(self, call_id="plan"):
        self.call(call_id, "update_plan", {}, "plan", details={"boundary": True, "plan": []})

    def abort(self, seconds=0.01):
        self.reply(seconds=seconds, stopReason="aborted", errorMessage="This operation was aborted")

    def store(self, relative, data):
        path = self.root / relative
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("ab") as stream:
            stream.write(data.encode())
        return path

    def archive(self, text):
        sha256 = hashlib.sha256(text.encode()).hexdigest()
        return self.store(f"evidence-preserving-reducer/objects/{sha256[:2]}/{sha256}.txt", text)

    def ledger(self, event, object_id, **fields):
        row = {"timestamp": self.now(), "event": event, "id": object_id, "request": 1, **fields}
        self.store("observation-pack/ledger.jsonl", json.dumps(row, separators=(",", ":")) + "\n")
