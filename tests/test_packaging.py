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
from tests.support.selection import full

UV = str(Path(sys.executable).with_name("uv"))
PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]
OLDEST_PYTHON = PROJECT["requires-python"].removeprefix(">=")
SCHEMAS = [f"schemas/{path.name}" for path in (REPOSITORY / "schemas").iterdir()]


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


def test_both_archives_hold_the_schemas_and_every_file_that_is_not_python(dist):
    (wheel,), (sdist,) = dist.glob("*.whl"), dist.glob("*.tar.gz")
    source = REPOSITORY / "solpi_doctor"
    files = (path for path in source.rglob("*.*") if path.suffix not in (".py", ".pyc"))
    own = {path.relative_to(source).as_posix() for path in files}
    assert {"py.typed", "stage/probe/index.js", "pi_package/skills/solpi-doctor/SKILL.md"} <= own
    assert {f"solpi_doctor/{name}" for name in (*SCHEMAS, *own)} <= set(
        zipfile.ZipFile(wheel).namelist()
    )
    with tarfile.open(sdist) as archive:
        names = {name.partition("/")[2] for name in archive.getnames()}
    assert {*SCHEMAS, *(f"solpi_doctor/{name}" for name in own)} <= names
    assert not [name for name in names if name.startswith((".cache", ".venv"))]


@pytest.mark.parametrize(
    ("installer", "source"),
    [("uv", "wheel"), full("uv", "git"), full("pip", "wheel"), full("pip", "git")],
)
def test_the_live_doctor_and_the_pi_package_run_once_installed(dist, tmp_path, installer, source):
    spec = next(dist.glob("*.whl")) if source == "wheel" else f"git+{REPOSITORY.as_uri()}"
    install, run = installed(tmp_path, installer, spec)
    folder = run("pi-package").removesuffix("\n")
    assert Path(folder).is_relative_to(tmp_path / "venv")
    assert install.pi("install", folder).returncode == 0
    assert json.loads(run("--json"))["mechanisms"]["actionFusion"]["reachable"] is True
    # The environment is not on PATH, so the package has to find its own command.
    assert "none blocked in this Pi" in install.pi("-p", "/sol doctor").stderr


@pytest.mark.full
def test_every_dependency_works_at_its_lowest_declared_version(dist, tmp_path):
    floors = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
    install, run = installed(tmp_path, "uv", next(dist.glob("*.whl")), *floors)
    install.settings(extensions=["!*.skip.ts"], packages=[str(install.solpi)])
    install.loose("a.skip.ts", "throw new Error();")
    install.loose("ignored.ts", "throw new Error();")
    (install.agent / "extensions/.gitignore").write_text("ignored.ts")
    (log,) = (REPOSITORY / "examples").glob("*.jsonl")
    assert "12 of 12" in run("selftest", "--all-mechanisms")
    assert "loads on Pi" in run("preflight", install.solpi)
    schema = REPOSITORY / "schemas/sol-pi.v1.schema.json"
    assert "is valid" in run("check-config", "--schema", schema)
    assert "toolResult" in run("search", "THEN_RUN", "--session", log, "--json")
    run("evidence", "--session", log, "--export", tmp_path / "out")
    run("recall-verify", "--all", "--root", tmp_path / "out", "--require-sidecar")
    install.settings(extensions=["!*.skip.ts"], packages=[str(install.solpi), "npm:old@^2"])
    (install.agent / "npm/node_modules/old").mkdir(parents=True)
    (install.agent / "npm/node_modules/old/package.json").write_text('{"version": "1.0.0"}')
    run("bundle", "--out", tmp_path / "bundle.json")
    assert "outside the listed range" in " ".join(run("--from", tmp_path / "bundle.json").split())
    assert run("--version") == f"solpi-doctor {__version__}\n"
