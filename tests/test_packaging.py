"""The package as a stranger gets it: built, installed outside the checkout, and run on real Pi."""

import json
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from solpi_doctor import __version__
from tests.support.install import SOUND_PI, Install
from tests.support.paths import REPOSITORY

UV = str(Path(sys.executable).with_name("uv"))
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
OLDEST_PYTHON = PROJECT["requires-python"].removeprefix(">=")
SCHEMAS = [f"schemas/{name}.v1.schema.json" for name in ("bundle", "report", "sidecar", "sol-pi")]


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """uv builds the wheel from the sdist, so each proves the other."""
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder], cwd=REPOSITORY, check=True)
    return folder


def installed(root, installer, source, *options):
    install = Install(root / "user", SOUND_PI)
    del install.env["PYTHONPATH"]
    venv = root / "venv"
    subprocess.run([UV, "venv", "--quiet", "--python", OLDEST_PYTHON, venv], check=True)
    pip = [sys.executable, "-m", "pip", "--python", venv, "install", "--no-compile"]
    command = pip if installer == "pip" else [UV, "pip", "install", "--python", venv]
    subprocess.run([*command, "--quiet", *options, source], cwd=root, check=True)

    def run(*words, status=0):
        program = [venv / "bin" / "solpi-doctor", *words]
        done = subprocess.run(program, cwd=install.project, env=install.env, capture_output=True)
        assert (done.returncode, done.stderr) == (status, b"")
        return done.stdout.decode()

    return install, run


def test_both_archives_hold_the_schemas_the_probe_and_the_typing_marker(dist):
    (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
    own = ["stage/probe.js", "stage/precompile.cjs", "py.typed"]
    assert {f"solpi_doctor/{name}" for name in (*SCHEMAS, *own)} <= set(
        zipfile.ZipFile(wheel).namelist()
    )
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {*SCHEMAS, *(f"solpi_doctor/{name}" for name in own)} <= names
    assert not [name for name in names if name.startswith((".cache", ".venv"))]


@pytest.mark.parametrize("installer", ["pip", "uv"])
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_live_doctor_runs_once_installed(dist, tmp_path, installer, source):
    spec = next(dist.glob("*.whl")) if source == "wheel" else f"git+{REPOSITORY.as_uri()}"
    _, run = installed(tmp_path, installer, spec)
    assert json.loads(run("--json"))["mechanisms"]["actionFusion"]["reachable"] is True


def test_every_dependency_works_at_its_lowest_declared_version(dist, tmp_path):
    floors = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    install, run = installed(tmp_path, "uv", next(dist.glob("*.whl")), *floors)
    install.settings(extensions=["!*.skip.ts"], packages=[str(install.solpi), "npm:old@^2"])
    install.loose("a.skip.ts", "throw new Error();")
    install.loose("ignored.ts", "throw new Error();")
    (install.agent / "extensions/.gitignore").write_text("ignored.ts")
    (install.agent / "npm/node_modules/old").mkdir(parents=True)
    (install.agent / "npm/node_modules/old/package.json").write_text('{"version": "1.0.0"}')
    (log,) = (REPOSITORY / "examples").glob("*.jsonl")
    assert "12 of 12" in run("selftest", "--all-mechanisms")
    assert "loads on Pi" in run("preflight", install.solpi)
    assert "is valid" in run("check-config", "--schema", REPOSITORY / SCHEMAS[-1])
    assert "toolResult" in run("search", "THEN_RUN", "--session", log, "--json")
    run("evidence", "--session", log, "--export", tmp_path / "out")
    run("recall-verify", "--all", "--root", tmp_path / "out", "--require-sidecar")
    run("bundle", "--out", tmp_path / "bundle.json")
    assert "outside the listed range" in " ".join(run("--from", tmp_path / "bundle.json").split())
    assert run("--version") == f"solpi-doctor {__version__}\n"
