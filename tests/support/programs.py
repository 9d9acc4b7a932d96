"""Small programs and package trees that stand in for a toolchain, and limits to run under."""

import time

from solpi_doctor.pi.versions import PI_PACKAGE
from tests.support.install import SOUND_CONFIG, SOUND_PI, STAND_IN, write
from tests.support.paths import CACHE

GIB = 1 << 30
_MODULE_TABLE = f"""import * as api from "../../index.js";
export const VIRTUAL_MODULES = {{
    "{PI_PACKAGE}": api,
    "@earendil-works/pi-ai": api,
    "typebox": api,
}};
"""


def script(path, body, first_line="#!/bin/sh"):
    path.unlink(missing_ok=True)
    write(path, f"{first_line}\n{body}\n").chmod(0o755)
    return path


def pis_own(version, file=""):
    return CACHE / f"pi-{version}" / "node_modules" / PI_PACKAGE / file


def cap_memory():
    # Windows has no such module.
    import resource

    resource.setrlimit(resource.RLIMIT_AS, (2 * GIB, 2 * GIB))


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.005)
    return holds


class PaperInstall:
    """An install that is sound as far as its files tell. Its Pi cannot run."""

    def __init__(self, doctor):
        self.root, self.bin = doctor.root, doctor.root / "bin"
        doctor.env["PATH"] = str(self.bin)
        self.node("22.19.0")
        script(self.bin / "npm", "exit 1")
        self.package = self.pi()
        write(doctor.agent / "settings.json", {"packages": [str(STAND_IN)]})
        write(doctor.agent / "sol-pi.json", SOUND_CONFIG)

    def node(self, version, folder="bin"):
        return script(self.root / folder / "node", f"echo v{version}")

    def pi(self, version=SOUND_PI, link="bin/pi", first_line="#!/usr/bin/env node", **manifest):
        name = manifest.setdefault("name", PI_PACKAGE)
        package = self.root / f"lib-{version}" / "node_modules" / name
        write(package / "package.json", {"version": version, **manifest})
        write(package / "dist/core/extensions/virtual-modules.js", _MODULE_TABLE)
        write(package / "dist/index.js", 'export * from "./not-on-files.js";\n')
        self.link(link, script(package / "dist/cli.js", "", first_line))
        return package

    def link(self, name, target):
        (self.root / name).parent.mkdir(exist_ok=True)
        (self.root / name).unlink(missing_ok=True)
        (self.root / name).symlink_to(target)
