"""The exports read from Pi's files, against those that a running Pi hands to an extension."""

import json
import subprocess

import pytest

from solpi_doctor.pi.source.extension_api import ExtensionApi
from tests.support.install import NEWEST_PI, on_pis
from tests.support.paths import CACHE, NODE

VERSIONS = on_pis(NEWEST_PI)


def api_of(version):
    return ExtensionApi(str(CACHE / f"pi-{version}/node_modules/@earendil-works/pi-coding-agent"))


@pytest.mark.live
@pytest.mark.parametrize("version", VERSIONS)
def test_exports_equal_what_pi_gives_an_extension(doctor, version):
    api = api_of(version)
    specifiers = [name for name in api.modules if name.startswith("@earendil-works/")]
    extension = doctor.root / "exports.ts"
    extension.write_text(
        "".join(f'import * as m{n} from "{name}";\n' for n, name in enumerate(specifiers))
        + 'import {writeFileSync} from "node:fs";\n'
        + f"const modules = [{', '.join(f'm{n}' for n in range(len(specifiers)))}];\n"
        + 'export default () => writeFileSync("out", JSON.stringify(modules.map(Object.keys)));\n'
    )
    pi = CACHE / f"pi-{version}/node_modules/.bin/pi"
    command = [NODE, pi, "--offline", "--mode", "rpc", "-e", extension]
    subprocess.run(command, input=b"", env=doctor.env, cwd=doctor.project, timeout=120)
    real = dict(zip(specifiers, json.loads((doctor.project / "out").read_text()), strict=True))
    assert len(real) >= 7
    every_name = {name for names in real.values() for name in names} - {"default"}
    for specifier, names in real.items():
        answers = {name: api.has_value(specifier, name) for name in every_name}
        assert answers == {name: name in names for name in every_name}, specifier


MEMBERS = """
import { writeFileSync } from "node:fs";
const keys = (it) => it && it !== Object.prototype
  ? [...Object.getOwnPropertyNames(it), ...keys(Object.getPrototypeOf(it))] : [];
export default (pi) => pi.registerCommand("members", { handler(_, ctx) {
  const held = { pi, ctx, "ctx.ui": ctx.ui, "ctx.modelRegistry": ctx.modelRegistry,
    "ctx.sessionManager": ctx.sessionManager };
  writeFileSync("out", JSON.stringify(Object.entries(held).map(([name, it]) => [name, keys(it)])));
  process.exit();
} });
"""


@pytest.mark.live
@pytest.mark.parametrize("version", VERSIONS)
def test_no_member_that_pi_hands_over_is_taken_for_missing(doctor, version):
    extension = doctor.root / "members.ts"
    extension.write_text(MEMBERS)
    pi = CACHE / f"pi-{version}/node_modules/.bin/pi"
    command = [NODE, pi, "--offline", "-e", extension, "-p", "/members"]
    subprocess.run(command, input=b"", env=doctor.env, cwd=doctor.project, timeout=120)
    real, api = dict(json.loads((doctor.project / "out").read_text())), api_of(version)
    assert len(real) == 5
    for holder, names in real.items():
        assert set(names) <= api.members(holder), holder
    assert "authStorage" not in api.members("ctx.modelRegistry") | set(real["ctx.modelRegistry"])


def test_a_type_is_no_value():
    api, package = api_of("0.85.1"), "@earendil-works/pi-coding-agent"
    assert (api.declares(package, "ExtensionAPI"), api.has_value(package, "ExtensionAPI")) == (
        True,
        False,
    )
    assert not api.declares(package, "NoSuchType")


def test_the_changelog_tells_a_removed_name_from_a_later_one():
    api = api_of("0.85.1")
    assert api.once_had("AuthStorage")
    assert api.once_had("authStorage", "ctx.modelRegistry")
    assert not api.once_had("getCurrentTools")
    # Pi had a function of this name long before the registry got the method.
    assert not api.once_had("streamSimple", "ctx.modelRegistry")
