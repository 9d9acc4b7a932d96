"""Archives to damage: copies of the recordings, and a tiny store built in code."""

import ctypes
import hashlib
import json
import os
import shutil
from pathlib import Path

from solpi_doctor.commands.recall_verify import recall_verify
from solpi_doctor.pi.target import Target
from tests.support.paths import CAPTURES

VERSIONS = ("0.85.1", "1.10.0")
TEXT = "é\r\n三😀\0\nend"
OBJECT = "obs_" + "a1" * 12

_PR_CAPBSET_DROP = 24
_CAPABILITIES_THAT_IGNORE_MODES = (1, 2)


def expected(scenario, version="0.85.1"):
    return json.loads((CAPTURES / version / scenario / "expected.json").read_text("utf-8"))


def verify(root, *ids, **options):
    return recall_verify(Target(), ids, root=str(root), **options)


def codes(report):
    return [finding.code for finding in report.findings]


def verdicts(report):
    return {copy.id: copy.integrity for copy in report.objects}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def obey_file_modes():
    """As `preexec_fn`: root, too, may then not read what the modes forbid."""
    if os.geteuid() == 0:
        for capability in _CAPABILITIES_THAT_IGNORE_MODES:
            assert ctypes.CDLL(None).prctl(_PR_CAPBSET_DROP, capability, 0, 0, 0) == 0


class Recording:
    """A writable copy of a recording's session folder. `log` and `root` are the first session's."""

    def __init__(self, tmp_path, scenario, version="0.85.1"):
        self.folder = tmp_path / "sessions" / "--home-user-project--"
        source = CAPTURES / version / scenario / "agent" / "sessions" / self.folder.name
        shutil.copytree(source, self.folder)
        for path in (self.folder, *self.folder.rglob("*")):
            path.chmod(0o700 if path.is_dir() else 0o600)
        self.expected = expected(scenario, version)
        sessions = self.expected["sessions"]
        self.logs = [self.folder / Path(session["file"]).name for session in sessions]
        self.roots = [self.folder / "sol-pi" / session["id"] for session in sessions]
        self.log, self.root = self.logs[0], self.roots[0]
        self.ledger = self.root / "observation-pack" / "ledger.jsonl"

    def file(self, prefix):
        (path,) = self.root.rglob(f"{prefix}*.txt")
        return path

    def edit_log(self, old, new):
        text = self.log.read_bytes()
        assert old.encode() in text
        self.log.write_bytes(text.replace(old.encode(), new.encode()))

    def verify(self, *ids, **options):
        return recall_verify(Target(), ids, session=str(self.log), **options)


class Tiny:
    """One small observation, with the witnesses that are asked for."""

    def __init__(self, tmp_path, *witnesses, data=None):
        self.data = TEXT.encode() if data is None else data
        self.top = tmp_path / "tiny"
        self.objects = self.top / "sol-pi" / "s1" / "observation-pack" / "objects"
        self.objects.mkdir(parents=True)
        self.path = self.objects / f"{OBJECT}.txt"
        self.sidecar = self.objects / f"{OBJECT}.meta.json"
        self.ledger = self.objects.parent / "ledger.jsonl"
        self.stated = {"version": 1, "id": OBJECT, "contentHash": sha256(TEXT.encode())}
        self.stated |= {"bytes": 16, "chars": 11, "lines": 3}
        self.row = {"event": "full", "id": OBJECT, "originalBytes": 16, "originalLines": 3}
        self.row["contentHash"] = self.stated["contentHash"]
        self.write(self.data)
        if "sidecar" in witnesses:
            self.sidecar.write_text(json.dumps(self.stated))
        if "ledger" in witnesses:
            self.ledger.write_text(json.dumps(self.row) + "\n")

    def write(self, data):
        self.path.write_bytes(data)
        os.utime(self.path, (0, 0))

    def verify(self, *ids, **options):
        return verify(self.top, *ids, **options)
