"""The gates judge what a candidate's users would get."""

import io
import json
import subprocess
import tarfile

import pytest

from solpi_doctor.examine.shipping import limits
from solpi_doctor.examine.shipping.copying import copy_dependencies
from tests.support.install import at_start, extension, write
from tests.support.registry import serving, tarball

OMITS = "PACKAGE_OMITS_FILE"
MANIFEST = {"name": "kit", "version": "1.0.0", "pi": {"extensions": ["main.ts"]}}
USES_HELPER = 'import { help } from "./lib/helper.ts";\n' + extension("help();")
USES_PAD = 'import pad from "pad";\n' + extension("pad();")
HELPER = {"lib/helper.ts": "export const help = () => {};"}


def checkout(install, files, /, **manifest):
    folder = install.home / "my kit"
    for name, text in {"package.json": MANIFEST | manifest, **files}.items():
        write(folder / name, text)
    return folder


def dependency(folder, name, code="module.exports = () => {};", **manifest):
    write(folder / "node_modules" / name / "package.json", {"name": name, **manifest})
    write(folder / "node_modules" / name / "index.js", code)


def test_an_import_that_files_leaves_out_fails_the_gate_and_no_script_runs(bare):
    scripts = dict.fromkeys(("prepare", "prepack"), f"touch {bare.home}/ran")
    folder = checkout(bare, {"main.ts": USES_HELPER, **HELPER}, files=["main.ts"], scripts=scripts)
    result = bare.untouched("preflight", folder)
    assert (result.status, result.codes("error")) == (1, {OMITS})
    found = result.finding(OMITS)
    assert 'Add "lib/helper.ts" to "files"' in found["fix"]
    line = (folder / "package.json").read_text().splitlines()[found["location"]["line"] - 1]
    assert (found["location"]["path"], line.strip()) == (str(folder / "package.json"), '"files": [')
    assert "solpi-doctor-" not in result.stdout
    assert bare.json("preflight", folder, "--static", "--ships-by", "folder").status == 0


def test_a_file_that_is_read_at_run_time_is_missed_too(bare):
    body = 'readFileSync(new URL("./words.txt", import.meta.url));'
    main = 'import { readFileSync } from "node:fs";\n' + extension(at_start(body))
    folder = checkout(bare, {"main.ts": main, "words.txt": "", ".npmignore": "*.txt"})
    result = bare.json("preflight", folder)
    assert (result.codes("error"), result.finding(OMITS)["subject"]) == ({OMITS}, "words.txt")


def test_an_entry_point_or_a_skill_that_is_left_out(bare):
    files = {"main.ts": extension(""), "skills/a/SKILL.md": "", "empty/.gitignore": ""}
    folder = checkout(
        bare, files, files=["dist"], pi=MANIFEST["pi"] | {"skills": ["./skills", "./empty"]}
    )
    result = bare.json("preflight", folder, "--static")
    assert [found["subject"] for found in result.findings(OMITS)] == ["main.ts", "./skills"]
    assert result.codes("error") == {OMITS}


def test_a_dev_dependency_is_not_there_for_users(bare):
    folder = checkout(bare, {"main.ts": USES_PAD}, devDependencies={"pad": "1"})
    dependency(folder, "pad")
    result = bare.untouched("preflight", folder)
    assert result.codes("error") == {"DEPENDENCY_MISSING"}
    assert 'Move "pad" to "dependencies"' in result.finding("DEPENDENCY_MISSING")["fix"]


def test_an_import_that_is_declared_nowhere(bare):
    folder = checkout(bare, {"main.ts": USES_PAD})
    dependency(folder, "pad")
    found = bare.json("preflight", folder, "--static").finding("DEPENDENCY_MISSING")
    assert (found["severity"], "is not declared" in found["message"]) == ("error", True)


def test_a_sound_checkout_takes_its_own_place_in_the_load_order(bare):
    folder = checkout(bare, {"main.ts": USES_PAD}, dependencies={"pad": "1"})
    dependency(folder, "pad")
    later = bare.package("later", "")
    bare.settings(packages=[str(folder), str(later)])
    result = bare.untouched("preflight", folder, "--strict")
    assert result.report["load_order"] == [str(folder / "main.ts"), str(later / "main.ts")]
    assert (result.status, result.report["candidate"]["tried_as"]) == (0, "npm")


def test_two_versions_of_a_dependency_are_both_kept(tmp_path):
    source, copy = tmp_path / "source", tmp_path / "copy"
    write(source / "package.json", {"dependencies": {"a": "1", "b": "1"}})
    dependency(source, "a", dependencies={"b": "2", "c": "1"}, peerDependencies={"peer": "1"})
    dependency(source / "node_modules/a", "b", "two", dependencies={"a": "1"})
    for name in ("b", "c", "peer"):
        dependency(source, name, "one")
    copy_dependencies(str(source), copy, limits.Tally(""))
    files = copy.rglob("index.js")
    placed = {
        file.parent.relative_to(copy).as_posix().replace("node_modules/", "") for file in files
    }
    assert placed == {"a", "b", "c", "a/b"}
    assert (copy / "node_modules/a/node_modules/b/index.js").read_text() == "two"


def test_what_a_build_makes_is_not_built(bare):
    manifest = {"pi": {"extensions": ["dist/main.js"]}, "scripts": {"build": "tsc"}}
    result = bare.json("preflight", checkout(bare, {}, **manifest), "--static")
    found = result.finding("ENTRY_POINT_MISSING")
    assert "not built" in found["message"]
    assert "npm run build --prefix" in found["fix"]


def test_a_private_package_is_judged_by_its_tracked_files(bare):
    folder = checkout(bare, {"main.ts": USES_HELPER, **HELPER}, private=True)
    hook = ["config", "core.fsmonitor", f"touch {bare.home}/ran #"]
    for words in (["init", "-q"], ["add", "main.ts", "package.json"], hook):
        subprocess.run(["git", *words], cwd=folder, check=True)
    (remedy,) = bare.untouched("preflight", folder, "--static").finding(OMITS)["remedies"]
    subprocess.run(remedy["commands"][0], shell=True, check=True)
    assert bare.json("preflight", folder, "--static").status == 0


def test_a_list_that_cannot_be_had_is_no_pass(bare):
    folder = checkout(bare, {"main.ts": extension("")})
    result = bare.json("preflight", folder, "--static", "--ships-by", "git")
    assert (result.status, result.codes("warning")) == (1, {"GATE_INCOMPLETE"})


def test_a_package_is_fetched_with_its_dependencies_and_without_scripts(bare):
    scripts = {"scripts": {"postinstall": f"touch {bare.home}/ran"}}
    kit = (MANIFEST | scripts | {"dependencies": {"pad": "1"}}, {"main.ts": USES_PAD})
    pad = ({"name": "pad", "version": "1.0.0", **scripts}, {"index.js": "module.exports = Date;"})
    with serving([kit, pad]) as address:
        write(bare.home / ".npmrc", f"registry={address}\n")
        result = bare.untouched("preflight", "npm:kit@1")
        absent = bare.json("preflight", "npm:kit@2")
    assert (result.status, result.report["load_order"]) == (0, ["npm:kit@1/main.ts"])
    assert "Fetching kit@1 with npm" in result.stderr
    assert (absent.status, "no such version" in absent.stdout) == (2, True)


def test_a_tarball_that_lacks_its_listed_skills(bare):
    file = bare.home / "kit-1.0.0.tgz"
    listed = {"extensions": ["main.ts"], "skills": ["./skills", "!skills/old"]}
    file.write_bytes(tarball(MANIFEST | {"pi": listed}, {"main.ts": "export default () => {};"}))
    found = bare.json("preflight", file, "--static").finding("PACKAGE_OMITS_FILE")
    assert (found["severity"], found["subject"]) == ("warning", "./skills")


def test_a_tarball_is_tried_and_its_folder_dependency_is_not_prepared(bare):
    file = bare.home / "kit-1.0.0.tgz"
    file.write_bytes(tarball(MANIFEST, {"main.ts": USES_HELPER}))
    found = bare.untouched("preflight", file, "--static").finding("IMPORT_UNRESOLVED")
    assert found["location"]["path"] == f"{file}/main.ts"
    inner = {"name": "pad", "version": "1.0.0", "scripts": {"prepare": f"touch {bare.home}/ran"}}
    manifest = MANIFEST | {"dependencies": {"pad": "file:pad"}}
    file.write_bytes(
        tarball(manifest, {"main.ts": USES_PAD, "pad/package.json": json.dumps(inner)})
    )
    assert bare.untouched("preflight", file, "--static").status == 0
    from_git = MANIFEST | {"dependencies": {"pad": f"git+file://{bare.root}/pad"}}
    file.write_bytes(tarball(from_git, {"main.ts": USES_PAD}))
    assert "neither is run" in bare.untouched("preflight", file, "--static").stdout


@pytest.mark.parametrize(
    ("member", "said"),
    [
        ({"name": "package/../../out"}, "outside its folder"),
        ({"name": "/out"}, "outside its folder"),
        ({"name": "package/a", "type": tarfile.SYMTYPE, "linkname": "../.."}, "outside its folder"),
        ({"name": "package/a", "size": limits.MOST_BYTES + 1}, "past the limit"),
        ({"name": "package/a"}, "no package.json"),
        (None, "not a whole tarball"),
    ],
)
def test_a_bad_archive_is_refused(doctor, member, said):
    header, content = tarfile.TarInfo(), io.BytesIO()
    for key, value in (member or {}).items():
        setattr(header, key, value)
    content.write(header.tobuf() + bytes(1024) if member else b"text")
    (doctor.project / "kit.tar").write_bytes(content.getvalue())
    result = doctor.json("preflight", "kit.tar")
    assert (result.status, said in result.report["error"]["message"]) == (2, True)


@pytest.mark.parametrize("name", ["", "--help", "kit@file:..", "kit@..", "kit@a.tgz", "a/b"])
def test_only_a_name_and_a_version_are_given_to_npm(doctor, name):
    result = doctor.json("preflight", f"npm:{name}")
    assert (result.status, "Fetching" in result.stderr) == (2, False)
