"""The exports read from Pi's files, against those that a running Pi hands to an extension."""

import json
import subprocess

import pytest

from solpi_doctor.pi.source.extension_api import ExtensionApi
from tests.support.paths import CACHE, NODE

VERSIONS = ("0.84.2", "0.85.1", "1.10.0")


def api_of(version):
    return ExtensionApi(str(CACHE / f"pi-{version}/node_modules/@earendil-works/pi-coding-agent"))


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


def test_a_type_is_no_value():
    api, package = api_of("0.85.1"), "@earendil-works/pi-coding-agent"
    assert (api.has_type(package, "ExtensionAPI"), api.has_value(package, "ExtensionAPI")) == (
        True,
        False,
    )
    assert not api.has_type(package, "NoSuchType")
