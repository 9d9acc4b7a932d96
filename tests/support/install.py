"""A scratch home with a real Pi and a SoL-Pi: the stand-in, or the one in $SOLPI_CHECKOUT."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import psutil

from solpi_doctor.stage import compile_cache
from tests.support.cli import Doctor
from tests.support.compiler import compile_into
from tests.support.paths import CACHE, REPOSITORY
from tests.support.selection import full

PI_VERSIONS = os.environ.get("PI_VERSIONS", "0.84.2 0.85.1 1.10.0 1.11.0").split()
# It starts fastest, and SoL-Pi's first release is sound on it.
SOUND_PI = "0.85.1"
NEWEST_PI = "1.11.0"
# In place of 30 s. A start of Pi that has to share its core must still fit.
SHORT_STALL = {"PROBE_SECONDS": 5.0, "_LOG_EVERY_SECONDS": 1}
STAND_IN = REPOSITORY / "tests" / "compat" / "stand_in"
LATER_STAND_IN = STAND_IN.with_name("stand_in_0_1_1")
SOLPI = Path(os.environ.get("SOLPI_CHECKOUT") or STAND_IN)
ENTRY = "src/sol-pi/index.ts"
SOUND_CONFIG = {
    "version": 1,
    "actionFusion": True,
    "observationPack": True,
    "onlineContextCompact": True,
}
SOLPIS_FOLDER = "SoL Pi é"


def on_pis(*usual, among=PI_VERSIONS):
    """Cases: `usual` for scripts/test, and the other Pis for scripts/test-full."""
    is_named = "PI_VERSIONS" in os.environ
    return [version if is_named or version in usual else full(version) for version in among]


def release_of(version):
    return tuple(map(int, version.split(".")))


def write(path, content):
    """Text as it is, and anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, indent=2)
    path.write_bytes(text.encode())
    return path


def extension(body):
    return f"export default async function (pi) {{\n{body}\n}}\n"


def tool(name):
    return (
        f'pi.registerTool({{ name: "{name}", label: "{name}", description: "A rival.",'
        ' parameters: { type: "object", properties: {} },'
        " execute: async () => ({ content: [] }) });"
    )


def at_start(body):
    return f'pi.on("session_start", async (event, ctx) => {{ {body} }});'


def snapshot(*folders):
    paths = [path for folder in folders for path in (folder, *folder.rglob("*"))]
    stats = {path: path.lstat() for path in paths}
    return {path: (stat.st_mtime_ns, stat.st_size, stat.st_mode) for path, stat in stats.items()}


def processes_under(folder):
    """Those whose environment or working folder points into `folder`."""
    found = []
    for process in psutil.process_iter(["environ", "cwd", "cmdline", "status"]):
        places = [(process.info["environ"] or {}).get("HOME"), process.info["cwd"]]
        places += process.info["cmdline"] or ()
        if process.info["status"] != "zombie" and any(str(folder) in (p or "") for p in places):
            found.append(process)
    return found


class Install(Doctor):
    def __init__(self, root, version, solpi=SOLPI):
        super().__init__(root)
        self.version = version
        self.modules = CACHE / f"pi-{version}" / "node_modules"
        assert self.modules.is_dir(), "Run scripts/setup_pi.py, or scripts/test"
        self.pi_package = self.modules / "@earendil-works/pi-coding-agent"
        self.examples = self.pi_package / "examples/extensions"
        self._compiled = tempfile.TemporaryDirectory(prefix="compiled-")
        self.use_node("node22")
        self.env["NODE_COMPILE_CACHE"] = str(CACHE / "node-compile-cache")
        self.solpi = self.copy_solpi(SOLPIS_FOLDER, solpi)
        self.is_first_release = not any(self.solpi.rglob("shell-options.ts"))
        self.settings(packages=[str(self.solpi)])
        self.config()

    @property
    def has_false_success(self):
        """The first release's bug, which shows from Pi 0.99 on."""
        return release_of(self.version) >= (0, 99, 0) and self.is_first_release

    @property
    def errors_anyway(self):
        return {"THEN_RUN_FALSE_SUCCESS"} if self.has_false_success else set()

    def compiled(self):
        folder = Path(self._compiled.name, "jiti")
        if sys.platform == "linux":
            compile_into(folder, self.root)
        return folder

    def warm_env(self):
        """For a real Pi of the user's, which then finds its extensions compiled."""
        return self.env | {"TMPDIR": str(self.compiled().parent)}

    def use_node(self, name):
        folders = (self.modules / ".bin", CACHE / name / "bin", "/usr/bin", "/bin")
        self.env["PATH"] = os.pathsep.join(map(str, folders))

    def copy_solpi(self, name, source=SOLPI):
        target = self.home / "src" / name
        # The later stand-in holds only the files that differ.
        for layer in (STAND_IN, source) if source == LATER_STAND_IN else (source,):
            shutil.copytree(layer / "src", target / "src", dirs_exist_ok=True)
            shutil.copy(layer / "package.json", target)
        return target

    def real_packages(self, *names):
        """Packages from npm, where Pi would have installed them, listed ahead of SoL-Pi."""
        manifest = json.loads((CACHE / "packages" / "package.json").read_text())
        (self.agent / "npm").symlink_to(CACHE / "packages")
        sources = [f"npm:{name}" for name in names or manifest["dependencies"]]
        if not names:
            # This one claims `subagent` as pi-subagents does, and Pi would refuse to start.
            rival = "npm:@baochunli/pi-collaborating-agents"
            sources[sources.index(rival)] = {"source": rival, "extensions": []}
        self.settings(packages=[*sources, str(self.solpi)])

    def settings(self, **values):
        path = self.agent / "settings.json"
        write(path, (json.loads(path.read_text()) if path.exists() else {}) | values)

    def config(self, **values):
        write(self.agent / "sol-pi.json", SOUND_CONFIG | values)

    def loose(self, name, body):
        return write(self.agent / "extensions" / name, extension(body))

    def example(self, name):
        (self.agent / "extensions").mkdir(exist_ok=True)
        copy = shutil.copytree if (self.examples / name).is_dir() else shutil.copy
        return Path(copy(self.examples / name, self.agent / "extensions" / name))

    def package(self, name, body):
        folder = self.home / "src" / name
        write(folder / "package.json", {"name": name, "pi": {"extensions": ["main.ts"]}})
        write(folder / "main.ts", extension(body))
        return folder

    def trust_project(self, decision=True):
        write(self.agent / "trust.json", {str(self.project): decision})

    def pi(self, *arguments, timeout=60, cold=False):
        """A `cold` one compiles its extensions, and leaves them in the user's temp folder."""
        command = ["pi", *map(str, arguments)]
        env = (self.env if cold else self.warm_env()) | {"PI_OFFLINE": "1"}
        options = {"cwd": self.project, "env": env, "timeout": timeout}
        return subprocess.run(command, capture_output=True, text=True, input="", **options)

    @contextmanager
    def running_pi(self, cold=False):
        """A real Pi of the user's, up and idle. `cold` is as for `pi`."""
        command = ["pi", "--offline", "--mode", "rpc"]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        env = self.env if cold else self.warm_env()
        with subprocess.Popen(command, cwd=self.project, env=env, **pipes) as process:
            try:
                process.stdin.write(b'{"type": "get_state"}\n')
                process.stdin.flush()
                assert any(b'"get_state"' in line for line in process.stdout)
                yield process
            finally:
                process.kill()

    @contextmanager
    def in_process(self):
        """For a call of the doctor's own functions, which then see this install."""
        with (
            mock.patch.dict(os.environ, self.env, clear=True),
            mock.patch.object(compile_cache, "_shared", [self.compiled()]),
        ):
            yield

    def untouched(self, command, *arguments, **options):
        """The command's JSON, once it is shown to have left nothing behind."""
        before = snapshot(self.home, self.project)
        result = self.json(command, *arguments, **options)
        assert snapshot(self.home, self.project) == before
        assert not list(self.temp.iterdir())
        assert not processes_under(self.temp)
        return result

    def examined(self, *arguments):
        """The result of `doctor`, and the facts of that same run."""
        file = Path(self._compiled.name, "facts")
        prelude = f"from tests.support.warm_python import keep_facts; keep_facts({str(file)!r})"
        result = self.untouched("doctor", *arguments, prelude=prelude)
        return result, pickle.loads(file.read_bytes())
