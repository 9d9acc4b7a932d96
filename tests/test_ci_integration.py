"""The GitHub Action, the workflows that use it, and the pre-commit hook."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from tests.support.install import SOUND_PI, write
from tests.support.paths import CACHE, REPOSITORY
from tests.support.selection import full

ACTION = yaml.safe_load((REPOSITORY / "action.yml").read_text())


@pytest.fixture(params=["installed by an earlier step", full("not installed")])
def runner_temp(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runner")
    if request.param != "not installed":
        (folder / "solpi-doctor").symlink_to(sys.prefix)
    return folder


def run_action(workspace, runner_temp, env=os.environ, **given):
    """Run the steps as a runner does: in bash, with the inputs filled into all but the script."""
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()}
    inputs |= {"python": sys.executable, **given}

    def filled(text):
        return re.sub(r"\$\{\{ inputs\.([\w-]+) \}\}", lambda match: inputs[match[1]], text)

    outputs = workspace / "outputs"
    runner = {
        "RUNNER_TEMP": str(runner_temp),
        "GITHUB_ACTION_PATH": str(REPOSITORY),
        "GITHUB_WORKSPACE": str(workspace),
        "GITHUB_OUTPUT": str(outputs),
    }
    for step in ACTION["runs"]["steps"]:
        assert "${{" not in step["run"]
        run = subprocess.run(
            [step["shell"], "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]],
            env=env | runner | {key: filled(value) for key, value in step["env"].items()},
            cwd=workspace / filled(step.get("working-directory", ".")),
            capture_output=True,
            text=True,
        )
        assert run.returncode == 0 or step.get("id") == "run", run.stderr
    assert outputs.read_text().splitlines()[-1] == f"exit-status={run.returncode}"
    return run


def test_the_action_annotates_and_fails_and_expands_nothing(tmp_path, runner_temp):
    config = tmp_path / "$(touch ran) *.json"
    config.write_text('{\n"version": 1, "typo": 1}')
    inputs = {"command": "check-config", "args": f'--config "{config.name}"', "output": "a report"}
    run = run_action(tmp_path, runner_temp, **inputs)
    assert run.returncode == 1
    assert run.stdout.startswith(f"::error file={config.name},line=2,col=15,")
    assert (tmp_path / "a report").read_text() == run.stdout
    assert not (tmp_path / "ran").exists()
    config.write_text('{"version": 1}')
    assert run_action(tmp_path, runner_temp, **inputs).returncode == 0


def test_the_action_gates_what_would_be_published(doctor, runner_temp):
    folder = doctor.project / "my kit"
    manifest = {"name": "kit", "version": "1.0.0", "files": ["index.ts"]}
    write(folder / "package.json", manifest)
    write(folder / "index.ts", 'export { default } from "./main.ts";')
    write(folder / "main.ts", "export default () => {};")
    env = doctor.env | {"PATH": f"{CACHE}/node22/bin:/usr/bin:/bin"}
    if not (runner_temp / "solpi-doctor").exists():
        env = os.environ | {"PATH": env["PATH"]}
    inputs = {
        "candidate": "my kit",
        "pis": os.path.relpath(CACHE / f"pi-{SOUND_PI}", doctor.project),
    }
    run = run_action(doctor.project, runner_temp, env, **inputs)
    assert run.returncode == 1
    assert "::error file=my kit/package.json,line=4,col=3,title=PACKAGE_OMITS_FILE" in run.stdout
    inputs |= {"ships-by": "folder"}
    assert run_action(doctor.project, runner_temp, env, **inputs).returncode == 0


def test_actionlint_accepts_the_workflows_and_knows_the_inputs(tmp_path):
    (tmp_path / ".git").mkdir()
    shutil.copytree(REPOSITORY / ".github", tmp_path / ".github")
    for folder in (tmp_path, tmp_path / "tools" / "solpi-doctor"):
        folder.mkdir(parents=True, exist_ok=True)
        shutil.copy(REPOSITORY / "action.yml", folder)
    page = (REPOSITORY / "docs" / "authors.md").read_text()
    documented = re.search(r"```yaml\n(.*?)```", page, re.S)[1]

    def lint(workflow):
        (tmp_path / ".github" / "workflows" / "documented.yml").write_text(workflow)
        actionlint = CACHE / "actionlint" / "bin" / "actionlint"
        return subprocess.run([actionlint], cwd=tmp_path, capture_output=True, text=True)

    run = lint(documented)
    assert (run.returncode, run.stdout) == (0, "")
    assert 'input "pies" is not defined' in lint(documented.replace("pis:", "pies:")).stdout


def test_the_hook_checks_every_file_it_is_given(doctor):
    (hook,) = yaml.safe_load((REPOSITORY / ".pre-commit-hooks.yaml").read_text())
    files = {"-a/sol-pi.json": '{"version": 1,}', "b c/.pi/sol-pi.json": '{"version": 1}'}
    for name, text in files.items():
        assert re.search(hook["files"], name)
        (doctor.project / name).parent.mkdir(parents=True)
        (doctor.project / name).write_text(text)

    def run(*arguments):
        command = [sys.executable, *shlex.split(hook["entry"])[1:], *arguments]
        return subprocess.run(command, cwd=doctor.project, env=doctor.env, capture_output=True)

    both = run(*files)
    assert both.returncode == 1
    assert b"trailing comma" in both.stdout
    assert run("b c/.pi/sol-pi.json").returncode == 0
    assert run("--require-all-enabled", "b c/.pi/sol-pi.json").returncode == 1
