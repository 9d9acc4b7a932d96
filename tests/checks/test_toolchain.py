"""Node, npm and Pi, judged from their files."""

import os

import pytest

from solpi_doctor.pi.executables import describe
from solpi_doctor.pi.versions import PI_PACKAGE, RETIRED_PACKAGE
from tests.support.install import write
from tests.support.programs import PaperInstall, script


@pytest.fixture
def files(doctor):
    return PaperInstall(doctor)


def examine(doctor, *codes, options=()):
    result = doctor.json("doctor", "--static", *options)
    assert result.codes() - {"TOOL_SURFACE_UNVERIFIED"} == set(codes)
    return result


def test_links_and_shims_that_lead_to_one_install_are_one_install(doctor, files):
    files.link("links/pi", files.bin / "pi")
    start = f'exec node "$basedir/../lib-0.85.1/node_modules/{PI_PACKAGE}/dist/cli.js" "$@"'
    script(doctor.root / "pnpm/pi", start)
    script(doctor.root / "shims/pi", 'exec manager exec pi "$@"')
    folders = [doctor.root / name for name in ("bin", "links", "pnpm", "shims", "bin")]
    doctor.env["PATH"] = os.pathsep.join(map(str, folders))
    assert examine(doctor).status == 0


@pytest.mark.parametrize("here", ["$basedir/", "%dp0%/", "%~dp0/", "%~dp0"])
def test_a_shim_names_its_own_folder_in_several_ways(doctor, files, here):
    start = f'node "{here}../lib-0.85.1/node_modules/{PI_PACKAGE}/dist/cli.js"'
    script(doctor.root / "shim/pi", start)
    assert describe(str(doctor.root / "shim/pi")).version == "0.85.1"


def test_two_installs_are_listed_with_the_winner_marked(doctor, files):
    files.pi("0.84.2", link="other/pi")
    doctor.env["PATH"] += f"{os.pathsep}{doctor.root / 'other'}"
    programs = examine(doctor, "PI_MULTIPLE_INSTALLS").report["toolchain"]
    chosen = [(pi["version"], pi["chosen"]) for pi in programs if pi["name"] == "pi"]
    assert chosen == [("0.85.1", True), ("0.84.2", False)]


def test_no_node_is_one_finding_although_npm_is_gone_too(doctor, files):
    (files.bin / "node").unlink()
    (files.bin / "npm").unlink()
    assert examine(doctor, "NODE_NOT_FOUND").status == 1


def test_a_node_that_does_not_run(doctor, files):
    script(files.bin / "node", "echo 'No version is set' >&2; exit 126")
    assert str(files.bin) in examine(doctor, "NODE_NOT_FOUND").finding("NODE_NOT_FOUND")["message"]


def test_no_npm(doctor, files):
    (files.bin / "npm").unlink()
    assert examine(doctor, "NPM_NOT_FOUND").status == 0


def test_node_just_below_the_floor(doctor, files):
    files.node("22.18.9")
    assert "22.18.9" in examine(doctor, "NODE_TOO_OLD").finding("NODE_TOO_OLD")["message"]


def test_the_node_in_pis_first_line_counts_and_not_the_one_on_path(doctor, files):
    old = files.node("20.20.2", "old")
    files.pi(first_line=f"#!{old}")
    assert str(old) in examine(doctor, "NODE_TOO_OLD").finding("NODE_TOO_OLD")["fix"]
    files.node("20.20.2")
    files.node("24.1.0", "old")
    examine(doctor)


def test_pis_engines_can_ask_for_more(doctor, files):
    files.pi(engines={"node": ">=24.2.0"})
    assert "nvm install 24" in examine(doctor, "NODE_TOO_OLD").finding("NODE_TOO_OLD")["fix"]


@pytest.mark.parametrize("options", [(), ("--pi", "nowhere/pi")])
def test_no_pi(doctor, files, options):
    if not options:
        (files.bin / "pi").unlink()
    fix = examine(doctor, "PI_NOT_FOUND", options=options).finding("PI_NOT_FOUND")["fix"]
    assert ("--pi" if options else "npm install") in fix


def test_the_retired_package_is_named(doctor, files):
    files.pi("0.73.1", name=RETIRED_PACKAGE)
    fix = examine(doctor, "PI_TOO_OLD").finding("PI_TOO_OLD")["fix"]
    assert f"npm uninstall -g {RETIRED_PACKAGE}" in fix


def test_an_old_node_that_holds_pi_back_is_named(doctor, files):
    files.node("20.20.2")
    files.pi("0.74.2", engines={"node": ">=20.6.0"})
    result = examine(doctor, "PI_TOO_OLD", "NODE_TOO_OLD")
    assert "Node 20.20.2 holds it back" in result.finding("PI_TOO_OLD")["message"]
    assert "needs >=22.19.0" in result.finding("NODE_TOO_OLD")["message"]


@pytest.mark.parametrize("version", ["0.86.0", "0.90.0-beta.1"])
def test_an_untested_version_is_only_noted(doctor, files, version):
    files.pi(version)
    assert examine(doctor, "PI_VERSION_UNTESTED").status == 0


@pytest.mark.parametrize(("sibling", "codes"), [("0.85.4", []), ("0.84.4", ["PI_PACKAGES_MIXED"])])
def test_pis_own_packages_must_be_in_its_range(doctor, files, sibling, codes):
    package = files.pi(dependencies={"@earendil-works/pi-ai": "^0.85.1"})
    write(package.with_name("pi-ai") / "package.json", {"version": sibling})
    examine(doctor, *codes)


def test_oh_my_pi(doctor, files):
    files.pi("13.0.0", link="bin/omp", name="@oh-my-pi/pi-coding-agent")
    examine(doctor)
    result = doctor.json("doctor", "--static", "--pi", "omp")
    assert result.codes("error") == set()
    assert "omp" in result.finding("HOST_UNSUPPORTED")["message"]
