"""Running the command line as a user does: a process of its own, in a scratch home."""

import json
import subprocess
import sys
from dataclasses import dataclass
from functools import cache

from jsonschema import Draft202012Validator

from solpi_doctor.system.schemas import load_schema
from tests.support.paths import REPOSITORY
from tests.support.warm_python import run_forked

COMMAND = [sys.executable, "-m", "solpi_doctor"]
_PYTHONS_VARIABLES = {"PYTHONPATH": str(REPOSITORY), "LANG": "C.UTF-8"}

STAGED = ("doctor", "status", "explain", "graph", "selftest", "preflight", "bundle", "profile")
# What the current test has made the doctor report. See every_code.py.
RAISED_CODES = set()


@cache
def report_validator(command, is_failure):
    """The published schema, narrowed to one command so that an error says what is wrong."""
    schema = load_schema("report.v1")
    name = "Failure" if is_failure else command.title().replace("-", "")
    branch = {"$ref": f"#/$defs/{name}Report"}
    assert branch in schema["anyOf"]
    return Draft202012Validator(schema | {"anyOf": [branch]})


@dataclass
class Result:
    status: int
    stdout: str
    stderr: str
    raw: bytes
    report: dict | None = None

    def codes(self, *severities):
        wanted = severities or ("error", "warning", "info")
        return {found["code"] for found in self.report["findings"] if found["severity"] in wanted}

    def diagnosis(self):
        """What must be the same wherever and however the doctor runs."""
        alarms = [found["id"] for found in self.report["findings"] if found["severity"] != "info"]
        return alarms, self.report["mechanisms"]

    def findings(self, code):
        return [found for found in self.report["findings"] if found["code"] == code]

    def finding(self, code):
        (only,) = self.findings(code)
        return only


def _can_fork(options):
    read_at_start = {
        name: value
        for name, value in options["env"].items()
        if name.startswith(("PYTHON", "LANG", "LC_"))
    }
    is_plain = options.keys() == {"input", "cwd", "env", "timeout"}
    return sys.platform == "linux" and is_plain and read_at_start == _PYTHONS_VARIABLES


class Doctor:
    def __init__(self, root):
        self.root = root
        self.stage_options = []
        # By name, such as PROBE_SECONDS, so that no test waits out a real one. A fresh Python
        # keeps the real ones.
        self.limits = {}
        self.home = root / "home"
        self.agent = self.home / ".pi" / "agent"
        self.project = root / "project"
        self.temp = root / "temp"
        for folder in (self.agent, self.project, self.temp):
            folder.mkdir(parents=True, exist_ok=True)
        self.env = {
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "PATH": str(root / "no-programs"),
            "COLUMNS": "80",
            **_PYTHONS_VARIABLES,
        }

    def unconfined(self):
        """For a rule that must hold without the kernel, or an extension that reports by a file."""
        self.stage_options = ["--no-sandbox"]
        return self

    def compiled(self):
        """A folder of what Pi would have to compile, if there is a Pi."""

    def run(self, *arguments, stdin=b"", fresh=False, prelude="", **options):
        """`fresh` starts a new Python, as does whatever a forked one could not honour.

        `prelude` is Python code that the doctor's process runs first.
        """
        if arguments and arguments[0] in STAGED:
            arguments = (arguments[0], *self.stage_options, *arguments[1:])
        words = [*map(str, arguments)]
        data = stdin.encode() if isinstance(stdin, str) else stdin
        options = {"input": data, "cwd": self.project, "env": self.env, "timeout": 120, **options}
        if fresh or not _can_fork(options):
            start = f"{prelude}\nfrom solpi_doctor.cli.main import main; main()"
            command = [sys.executable, "-c", start] if prelude else COMMAND
            process = subprocess.run([*command, *words], capture_output=True, **options)
        else:
            compiled = None if "--static" in words else self.compiled()
            setup = {"limits": self.limits, "compiled": compiled, "prelude": prelude}
            process = run_forked(words, **setup, **options)
        stdout, stderr = (
            data.decode(errors="replace") for data in (process.stdout, process.stderr)
        )
        assert "Traceback" not in stderr, stderr
        return Result(process.returncode, stdout, stderr, process.stdout)

    def json(self, command, *arguments, **options):
        result = self.run(command, "--json", *arguments, **options)
        result.report = json.loads(result.stdout)
        assert result.status != 3, result.report
        assert result.report["ok"] == (result.status == 0)
        name = "many-bundles" if "causes" in result.report else command
        report_validator(name, "error" in result.report).validate(result.report)
        remedies = (remedy for found in result.report["findings"] for remedy in found["remedies"])
        assert not any("\n" in remedy["text"] for remedy in remedies)
        RAISED_CODES.update(result.codes())
        return result
