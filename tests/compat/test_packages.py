"""Faults of installed packages. Real Pi shows each fault, and then that the advice cures it."""

import json
import shutil
import subprocess

import pytest

from tests.support.cures import commands_in_pi, paste
from tests.support.install import ENTRY, NEWEST_PI, Install, at_start, extension, write
from tests.support.packages import from_a_folder, from_git, from_npm
from tests.support.selection import full

FAILED = "EXTENSION_LOAD_FAILED"
AI = "@earendil-works/pi-ai"
OFFLINE = "export npm_config_offline=true npm_config_audit=false npm_config_update_notifier=false"


def command(body="", top=""):
    handler = f"async handler(args, ctx) {{ {body} }}"
    return f"{top}\n" + extension(f'pi.registerCommand("tidy", {{ {handler} }});')


def what_pi_says(install, *arguments):
    ended = install.pi(*(arguments or ("--mode", "rpc")))
    return ended.stdout + ended.stderr


def only_finding(install, *arguments):
    """Beside which the report may only say that the tools went unverified."""
    findings = install.json("doctor", *arguments).report["findings"]
    (finding,) = (found for found in findings if found["code"] != "TOOL_SURFACE_UNVERIFIED")
    assert "pi remove" not in finding["fix"]
    return finding


def verdict(finding):
    return finding["code"], finding["severity"], finding["basis"]


def follow_the_advice(install, finding):
    paste(install, [OFFLINE, *finding["remedies"][0]["commands"]])
    assert "tidy" in commands_in_pi(install)
    assert not install.json("doctor", "--static").codes() - {"TOOL_SURFACE_UNVERIFIED"}


def test_an_import_that_this_pi_lacks(one_install):
    top = 'import { AuthStorage } from "@earendil-works/pi-coding-agent";'
    from_npm(one_install, {"index.ts": command("AuthStorage.create();", top)})
    assert "Cannot read properties of undefined" in what_pi_says(one_install, "-p", "/tidy")
    finding = only_finding(one_install)
    assert verdict(finding) == ("PI_API_MISSING", "warning", "observed")
    assert [(culprit["name"], culprit["version"]) for culprit in finding["culprits"]] == [
        ("tidy", "2.0.0")
    ]
    update, turn_off = finding["remedies"]
    assert (update["commands"], turn_off["needs_consent"]) == (["pi update npm:tidy"], True)


def test_a_member_that_pi_removed(one_install):
    body = 'ctx.modelRegistry.authStorage.hasAuth("a");'
    folder = from_a_folder(one_install, {"index.ts": command(body)})
    assert "reading 'hasAuth'" in what_pi_says(one_install, "-p", "/tidy")
    installed = only_finding(one_install, "--static")
    candidate = one_install.json("preflight", folder, "--static").finding("PI_API_MISSING")
    for finding in (installed, candidate):
        assert verdict(finding) == ("PI_API_MISSING", "warning", "inferred")
        assert "ctx.modelRegistry.authStorage" in finding["message"]
        assert "written for an older Pi" in finding["message"] + finding["fix"]


def test_a_handler_that_throws_is_put_down_to_the_removed_member(one_install):
    source = extension(at_start('ctx.modelRegistry.authStorage.get("a");'))
    from_npm(one_install, {"index.ts": source})
    finding = one_install.json("doctor").finding("PI_API_MISSING")
    assert verdict(finding) == ("PI_API_MISSING", "warning", "observed")
    assert finding["message"].endswith("It threw in session_start.")


def test_a_package_for_a_newer_pi(one_install, tmp_path):
    files = {"index.ts": command(top=f'import {{ getCurrentTools as f }} from "{AI}"; f([]);')}
    newer = Install(tmp_path / "newer", NEWEST_PI)
    for install in (one_install, newer):
        from_npm(install, files, peerDependencies={AI: ">=1.2.0"})
    assert "getCurrentTools) is not a function" in what_pi_says(one_install)
    finding = only_finding(one_install)
    upgrade, pin, off = finding["remedies"]
    assert (finding["code"], off["cost"]) == (FAILED, "filter-package")
    assert "pi-ai >=1.2.0 (here: 0.85.1). It was written for a newer Pi" in finding["message"]
    assert "pi-coding-agent@latest" in upgrade["commands"][0]
    assert pin["commands"][-1] == "pi install 'npm:tidy@<2.0.0'"
    assert verdict(only_finding(one_install, "--static")) == ("PI_API_MISSING", "error", "observed")
    assert "tidy" in commands_in_pi(newer)
    assert "tidy" not in json.dumps(newer.json("doctor", "--static").report["findings"])


def test_a_git_package_without_node_modules(one_install):
    write(one_install.home / "pad" / "package.json", {"name": "pad", "version": "1.0.0"})
    write(one_install.home / "pad" / "index.js", "")
    dependencies = {"pad": f"file:{one_install.home / 'pad'}"}
    from_git(one_install, {"index.ts": command(top='import "pad";')}, dependencies=dependencies)
    assert "Cannot find module 'pad'" in what_pi_says(one_install)
    finding, read_install = only_finding(one_install), only_finding(one_install, "--static")
    assert (finding["code"], read_install["code"]) == (FAILED, "DEPENDENCY_MISSING")
    assert finding["remedies"] == read_install["remedies"]
    follow_the_advice(one_install, finding)


@pytest.mark.parametrize(
    ("entry", "code"), [full("dist/index.ts", "ENTRY_POINT_MISSING"), ("index.ts", FAILED)]
)
def test_a_package_that_was_never_built(one_install, entry, code):
    files = {"src/index.ts": command(), "index.ts": 'export { default } from "./dist/index.ts";'}
    from_a_folder(
        one_install, files, scripts={"build": "cp -r src dist"}, pi={"extensions": [entry]}
    )
    if code == FAILED:
        assert "Cannot find module './dist/index.ts'" in what_pi_says(one_install)
    else:
        assert "tidy" not in commands_in_pi(one_install)
    finding = only_finding(one_install)
    assert finding["code"] == code
    assert "was never built" in finding["message"]
    follow_the_advice(one_install, finding)


def test_a_byte_order_mark_in_a_manifest(tmp_path, with_pi):
    install = Install(tmp_path, "0.84.2")
    folder = from_a_folder(install, {"main.ts": command()}, pi={"extensions": ["main.ts"]})
    write(folder / "package.json", "\ufeff" + (folder / "package.json").read_text())
    finding = only_finding(install, "--static")
    assert verdict(finding)[:2] == ("MANIFEST_INVALID", "error")
    if with_pi:
        assert "Failed to load extension" in what_pi_says(install)
        finding = only_finding(install)
        assert finding["code"] == FAILED
    assert "byte order mark" in finding["message"]
    follow_the_advice(install, finding)


# The least that Node takes for an addon: it announces the ABI that it was compiled for.
ADDON = """
struct module { int abi, flags; void *handle, *file, *init, *context, *name, *own, *next; };
extern void node_module_register(void *);
static void init(void) {}
static struct module self = { ABI, 0, 0, "fast.c", init, 0, "fast", 0, 0 };
__attribute__((constructor)) static void announce(void) { node_module_register(&self); }
"""
COMPILE = "cc -shared -fPIC -o fast.node fast.c -DABI="


@pytest.mark.skipif(not shutil.which("cc"), reason="Needs a C compiler")
@pytest.mark.parametrize("code", [full(FAILED), "ADDON_UNUSABLE"])
def test_an_addon_that_was_built_for_another_node(one_install, code):
    load = '(await import("node:module")).createRequire(import.meta.url)("fast");'
    source = command().replace("{\n", "{\n" + (load if code == FAILED else at_start(load)), 1)
    store = from_npm(one_install, {"index.ts": source}, dependencies={"fast": "1"}).parent
    scripts = {"install": f"{COMPILE}$(node -p process.versions.modules)"}
    manifest = {"name": "fast", "version": "1.0.0", "main": "fast.node", "scripts": scripts}
    write(store / "fast" / "package.json", manifest)
    write(store / "fast" / "fast.c", ADDON)
    subprocess.run(f"{COMPILE}115", shell=True, check=True, cwd=store / "fast")
    assert "NODE_MODULE_VERSION 115" in what_pi_says(one_install)
    finding = one_install.json("doctor").finding(code)
    assert "built for Node 20, and Pi runs on Node 22." in finding["message"]
    # The user's shell may well find the other Node first.
    path = one_install.env["PATH"]
    one_install.use_node("node20")
    paste(one_install, [OFFLINE, *finding["remedies"][0]["commands"]])
    one_install.env["PATH"] = path
    assert "tidy" in commands_in_pi(one_install)
    assert "NODE_MODULE_VERSION" not in what_pi_says(one_install)


@pytest.mark.skipif(not shutil.which("cc"), reason="Needs a C compiler")
@pytest.mark.parametrize("file", ['"./fast.node"', full('__dirname + "/fast.node"')])
def test_an_addon_that_was_never_built(tmp_path, file):
    install = Install(tmp_path / "with a space", NEWEST_PI)
    (install.agent / "sol-pi.json").unlink()
    install.settings(packages=[])
    load = '(await import("node:module")).createRequire(import.meta.url)("fast");'
    source = command().replace("{\n", "{\n" + load, 1)
    store = from_npm(install, {"index.ts": source}, dependencies={"fast": "1"}).parent
    scripts = {"install": f"{COMPILE}$(node -p process.versions.modules)"}
    write(store / "fast" / "package.json", {"name": "fast", "version": "1.0.0", "scripts": scripts})
    write(store / "fast" / "index.js", f"require({file});")
    write(store / "fast" / "fast.c", ADDON)
    assert "Cannot find module" in what_pi_says(install)
    finding = install.json("doctor").finding(FAILED)
    assert "an addon that was never built, in fast." in finding["message"]
    paste(install, [OFFLINE, *finding["remedies"][0]["commands"]])
    assert "tidy" in commands_in_pi(install)


def test_a_fault_on_paper_that_pi_disproves_is_dropped(one_install):
    from_npm(one_install, {"index.ts": command(top='import "pad";')})
    write(one_install.home / ".node_modules" / "pad" / "index.js", "")
    write(one_install.root / "global" / "pad" / "index.js", "")
    one_install.env["NODE_PATH"] = str(one_install.root / "global")
    assert "tidy" in commands_in_pi(one_install)
    assert not one_install.json("doctor").codes()


STRAYS = {
    "agent/extensions/mine/tidy/index.ts": "only one folder deep",
    "agent/extensions/mine/main.ts": "only index.ts",
    "agent/extensions/tidy.mjs": "only .ts and .js",
    "agent/extensions/private.ts": ".gitignore",
    "extensions/tidy.ts": "looks only in",
}


def test_files_where_pi_does_not_look(one_install):
    base = one_install.agent.parent
    for number, name in enumerate(STRAYS):
        write(base / name, command().replace('"tidy"', f'"stray{number}"'))
    write(base / "agent/extensions/.gitignore", "private.ts")
    write(base / "agent/extensions/lib/part.ts", command())
    write(base / "agent/extensions/whole.ts", 'export { default } from "./lib/part.ts";')
    strays = {f"stray{number}" for number in range(len(STRAYS))}
    assert commands_in_pi(one_install) & {"tidy", *strays} == {"tidy"}
    findings = one_install.json("doctor", "--static").findings("EXTENSION_NOT_DISCOVERED")
    said = {finding["subject"]: finding["message"] for finding in findings}
    assert said.keys() == {str(base / name) for name in STRAYS}
    assert all(rule in said[str(base / name)] for name, rule in STRAYS.items())
    paste(
        one_install, ["export PI_OFFLINE=1", *(f["remedies"][0]["commands"][0] for f in findings)]
    )
    assert commands_in_pi(one_install) >= strays
    assert "EXTENSION_NOT_DISCOVERED" not in one_install.json("doctor", "--static").codes()


def test_an_index_file_hides_its_neighbours(one_install):
    one_install.loose("index.ts", "")
    write(one_install.agent / "extensions" / "tidy.ts", command())
    assert "tidy" not in commands_in_pi(one_install)
    assert "hides all else" in only_finding(one_install, "--static")["message"]


def test_a_path_off_solpis_root_gets_the_right_one(one_install):
    for wrong in (one_install.solpi / "src", (one_install.solpi / ENTRY).parent):
        one_install.settings(packages=[str(wrong)])
        assert "Failed to load extension" in what_pi_says(one_install)
        finding = one_install.json("doctor", "--static").finding("PACKAGE_PATH_WRONG")
        assert finding["severity"] == "error"
        assert list(map(json.loads, finding["remedies"][0]["snippet"])) == [str(one_install.solpi)]
