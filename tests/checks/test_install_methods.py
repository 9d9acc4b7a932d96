"""Advice fits the way that Pi and Node were installed."""

import os

import pytest

from solpi_doctor.checks.host.toolchain import check_toolchain, upgrade_pi
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.pi.executables import describe
from solpi_doctor.pi.node_managers import NVM, find_pin, manager_of
from solpi_doctor.pi.toolchain import Program
from solpi_doctor.pi.versions import PI_PACKAGE
from solpi_doctor.solpi.known_bugs import FALSE_SUCCESS
from tests.support.facts import an_install
from tests.support.install import write

SPEC = f"{PI_PACKAGE}@1.2.3"


def installed_in(folder, **fields):
    toolchain = an_install().toolchain
    package_dir = f"/home/user/{folder}/node_modules/{PI_PACKAGE}"
    return toolchain.but(pi=toolchain.pi.but(package_dir=package_dir, **fields))


def upgrade_lines(toolchain):
    return [step.line(CommandTarget()) for step in upgrade_pi(toolchain, "1.2.3")]


@pytest.mark.parametrize(
    ("folder", "commands"),
    [
        (".npm-global/lib", [f"npm install -g {SPEC}"]),
        (".nvm/versions/node/v22.19.0/lib", [f"npm install -g {SPEC}"]),
        (".local/share/mise/installs/node/22.19.0/lib", [f"npm install -g {SPEC}"]),
        (".pi/agent/install/releases/0.85.1", ["pi update"]),
        (".local/share/mise/installs/npm-pi/0.85.1/lib", [f"mise use -g npm:{SPEC}"]),
        (".asdf/installs/nodejs/22.19.0/lib", [f"npm install -g {SPEC}", "asdf reshim nodejs"]),
        (f".volta/tools/image/packages/{PI_PACKAGE}/lib", [f"volta install {SPEC}"]),
        (".local/share/pnpm/global/5/.pnpm/pi@0.85.1", [f"pnpm add -g {SPEC}"]),
        (".bun/install/global", [f"bun add -g {SPEC}"]),
    ],
)
def test_pi_is_upgraded_the_way_that_it_was_installed(folder, commands):
    assert upgrade_lines(installed_in(folder)) == commands


def test_a_projects_own_pi_is_upgraded_in_that_project():
    (command,) = upgrade_lines(installed_in("my app", is_dependency=True))
    assert command == f"npm install --prefix '/home/user/my app' {SPEC}"


@pytest.mark.parametrize(("bugs", "count"), [((), 1), ((FALSE_SUCCESS.name,), 2)])
def test_upgrading_an_old_pi_does_not_lead_into_the_false_success(bugs, count):
    (finding,) = check_toolchain(an_install(pi="0.80.0", bugs=bugs))
    (remedy,) = finding.remedies
    both = (f"npm install -g {PI_PACKAGE}@latest", "pi update npm:sol-pi")
    assert (finding.code, remedy.rendered(CommandTarget()).commands) == ("PI_TOO_OLD", both[:count])


def test_a_new_node_of_nvms_needs_pi_installed_again():
    node = Program(path="/home/user/.nvm/versions/node/v20.1.0/bin/node", version="20.1.0")
    toolchain = installed_in(".nvm/versions/node/v20.1.0/lib").but(node=node)
    (finding,) = check_toolchain(an_install(toolchain=toolchain))
    assert finding.rendered(CommandTarget()).remedies[0].commands == (
        "nvm install 22",
        f"npm install -g {PI_PACKAGE}@0.85.1",
    )


@pytest.mark.parametrize(
    ("shim", "name", "text", "line"),
    [
        ("mise/shims", "mise.toml", '[tools]\r\npython = "3.20"\r\nnode = "20"\r\n', 3),
        (".asdf/shims", ".tool-versions", "# nodejs 22\nnodejs 20.1.0 # old\n", 2),
        (".volta/bin", "package.json", '{\n"volta": {\n"node": "20.1.0"}}', 3),
        (".nvm/versions", ".nvmrc", "\ufefflts/iron\n", 1),
        ("fnm_multishells/1", ".node-version", "v20\n", 1),
    ],
)
def test_the_pin_is_found_above_the_project(tmp_path, shim, name, text, line):
    pin = write(tmp_path / name, text)
    place = find_pin(str(tmp_path / "app"), manager_of(f"/home/user/{shim}/node"), "20.1.0")
    assert (place.path, place.line) == (str(pin), line)


def test_a_file_that_did_not_choose_this_node_is_not_blamed(tmp_path):
    write(tmp_path / ".nvmrc", "22\n")
    write(tmp_path / ".tool-versions", "nodejs 20.1.0\n")
    assert find_pin(str(tmp_path), NVM, "20.1.0") is None


def test_a_binary_is_read_as_on_windows(tmp_path, monkeypatch):
    """There `os.fsdecode` refuses bytes that are not UTF-8."""
    monkeypatch.setattr(os, "fsdecode", lambda data: data.decode(errors="surrogatepass"))
    (tmp_path / "pi.exe").write_bytes(b"MZ\x90\x00\x03\x00\xff\xff")
    write(tmp_path / "package.json", {"name": PI_PACKAGE, "version": "1.10.0"})
    pi = describe(str(tmp_path / "pi.exe"))
    assert (pi.kind, pi.version) == ("binary", "1.10.0")
