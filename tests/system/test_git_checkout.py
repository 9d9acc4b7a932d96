import shutil
import subprocess

import pytest

from solpi_doctor.system.git_checkout import commit_of, origin_of
from tests.support.install import STAND_IN, write

ORIGIN = "git@example.invalid:team/tool.git"


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    command = ["git", *identity, *map(str, arguments)]
    return subprocess.check_output(command, cwd=folder, text=True).strip()


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "check out"
    git(tmp_path, "init", "-q", folder)
    git(folder, "remote", "add", "upstream", "https://example.invalid/other/tool")
    git(folder, "remote", "add", "origin", ORIGIN)
    git(folder, "commit", "-q", "--allow-empty", "-m", "first")
    return folder


@pytest.mark.parametrize(
    "steps",
    [
        [],
        ["pack-refs --all"],
        ["pack-refs --all", "commit -q --allow-empty -m second"],
        ["checkout -q --detach"],
        ["checkout -q -b fix/#12@é", "pack-refs --all"],
    ],
)
def test_commit_and_origin_are_gits(checkout, steps):
    for step in steps:
        git(checkout, *step.split())
    assert commit_of(str(checkout)) == git(checkout, "rev-parse", "HEAD")
    assert origin_of(str(checkout)) == ORIGIN


def test_a_worktree_has_its_own_commit(checkout, tmp_path):
    tree = tmp_path / "work tree"
    git(checkout, "worktree", "add", "-q", "-b", "other", tree)
    git(tree, "commit", "-q", "--allow-empty", "-m", "second")
    git(checkout, "pack-refs", "--all")
    assert commit_of(str(tree)) == git(tree, "rev-parse", "HEAD") != commit_of(str(checkout))
    assert origin_of(str(tree)) == ORIGIN


def test_a_url_in_a_comment_is_not_the_origin(checkout):
    config = checkout / ".git/config"
    config.write_text(config.read_text().replace('"origin"]\n', '"origin"]\n\t# url = old\n'))
    assert origin_of(str(checkout)) == git(checkout, "remote", "get-url", "origin")


def test_a_folder_that_is_no_checkout_has_neither(checkout):
    (checkout / "inner").mkdir()
    assert commit_of(str(checkout / "inner")) is origin_of(str(checkout / "inner")) is None


def test_the_report_names_solpis_commit_and_repository(doctor, checkout):
    shutil.copytree(STAND_IN, checkout, dirs_exist_ok=True)
    write(doctor.agent / "settings.json", {"packages": [str(checkout)]})
    (solpi,) = doctor.json("doctor", "--static").report["solpi"]
    assert solpi["commit"] == git(checkout, "rev-parse", "HEAD")
    assert solpi["repository"] == "example.invalid/team/tool"
