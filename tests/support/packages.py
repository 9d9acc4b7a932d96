"""Packages as Pi's installer and git leave them."""

import subprocess

from tests.support.install import write


def listed(install, source, folder, files, **manifest):
    """Writes the package, and lists it behind SoL-Pi."""
    defaults = {"name": folder.name, "version": "2.0.0", "pi": {"extensions": ["index.ts"]}}
    write(folder / "package.json", defaults | manifest)
    for name, content in files.items():
        write(folder / name, content)
    install.settings(packages=[str(install.solpi), source])
    return folder


def from_npm(install, files, **manifest):
    return listed(install, "npm:tidy", install.agent / "npm/node_modules/tidy", files, **manifest)


def from_git(install, files, **manifest):
    path = "example.invalid/someone/tidy"
    folder = listed(install, f"git:{path}", install.agent / "git" / path, files, **manifest)
    committed(folder)
    return folder


def from_a_folder(install, files, **manifest):
    folder = install.home / "src" / "tidy"
    return listed(install, str(folder), folder, files, **manifest)


def committed(folder):
    def git(*words):
        identity = ["-c", "user.name=a", "-c", "user.email=a@example.invalid"]
        return subprocess.check_output(["git", "-C", folder, *identity, *words], text=True)

    git("init", "-q")
    git("add", "-A")
    git("commit", "-q", "--allow-empty", "-m", "First")
    return git("rev-parse", "HEAD").strip()
