"""Install what the compatibility tests run against into the ignored .cache folder.

Usage: setup_pi.py [--full], where --full adds what only scripts/test-full needs.

Layout: .cache/node22/bin/node, .cache/node20/bin/node, .cache/pi-<version>/node_modules/.bin/pi,
.cache/{mermaid,packages}/node_modules and .cache/<program>/bin/<program>.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from pathlib import Path

from packaging.version import Version

from solpi_doctor.pi.versions import PI_PACKAGE

CACHE = Path(__file__).resolve().parent.parent / ".cache"
_LONG_AGO = datetime(2025, 1, 1, tzinfo=UTC).timestamp()
PI_VERSIONS = ("0.84.2", "0.85.1", "1.11.0")
MORE_PI_VERSIONS = ("1.10.0",)
# Pinned, since tests hold the doctor to exactly what these versions earn.
REAL_PACKAGES = (
    "@aliou/pi-processes@0.12.0",
    "@baochunli/pi-collaborating-agents@0.4.6",
    "pi-aliases@1.0.7",
    "pi-markdown-preview@0.16.0",
    "pi-mcp-adapter@2.36.0",
    "pi-mermaid@0.3.0",
    "pi-prompt-template-model@0.12.2",
    "pi-subagents@0.88.1",
    "pi-system-theme@0.5.0",
    "pi-web-access@0.48.0",
)


def install_from_conda_forge(spec: str, prefix: Path) -> None:
    import rattler

    async def install() -> None:
        host = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], [spec], virtual_packages=host)
        await rattler.install(records, target_prefix=prefix, show_progress=False)

    asyncio.run(install())


def programs_in(prefix: Path) -> Path:
    return prefix if sys.platform == "win32" else prefix / "bin"


def link_node_on_path(prefix: Path, floor: str, ceiling: str) -> bool:
    node, npm = shutil.which("node"), shutil.which("npm")
    if not node or not npm or sys.platform == "win32":
        return False
    version = Version(subprocess.check_output([node, "--version"], text=True))
    if not Version(floor) <= version < Version(ceiling):
        return False
    (prefix / "bin").mkdir(parents=True, exist_ok=True)
    for name, target in (("node", node), ("npm", npm)):
        (prefix / "bin" / name).unlink(missing_ok=True)
        (prefix / "bin" / name).symlink_to(Path(target).resolve())
    return True


def set_up_node(name: str, floor: str, ceiling: str) -> None:
    prefix = CACHE / name
    if shutil.which("node", path=programs_in(prefix)) or link_node_on_path(prefix, floor, ceiling):
        return
    print(f"Installing {name} from conda-forge", flush=True)
    install_from_conda_forge(f"nodejs >={floor},<{ceiling}", prefix)


def npm_install(name: str, *packages: str) -> None:
    prefix = CACHE / name
    if (prefix / ".complete").exists():
        return
    print(f"Installing {' '.join(packages)} from npm", flush=True)
    prefix.mkdir(parents=True, exist_ok=True)
    node_bin = programs_in(CACHE / "node22")
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(
        [shutil.which("npm", path=node_bin), "install", "--prefix", prefix, *options, *packages],
        env={**os.environ, "PATH": f"{node_bin}{os.pathsep}{os.environ['PATH']}"},
        check=True,
    )
    (prefix / ".complete").touch()


def warm_node_cache(version: str) -> None:
    """Tests start Pi many hundred times, and Node need compile it only once."""
    with tempfile.TemporaryDirectory() as home:
        extension = Path(home, "empty.ts")
        extension.write_text("export default (pi: unknown) => {};")
        variables = {
            "HOME": home,
            "TMPDIR": home,
            "NODE_COMPILE_CACHE": str(CACHE / "node-compile-cache"),
        }
        pi = CACHE / f"pi-{version}" / "node_modules" / ".bin" / "pi"
        command = [
            CACHE / "node22" / "bin" / "node",
            pi,
            "--offline",
            "--mode",
            "rpc",
            "-e",
            extension,
        ]
        subprocess.run(
            command, cwd=home, env=variables, input=b"", capture_output=True, check=False
        )


def set_up_pi(version: str) -> None:
    npm_install(f"pi-{version}", f"{PI_PACKAGE}@{version}")
    # To the doctor, a failure from before Pi was installed is over. Tests write such a past.
    os.utime(
        CACHE / f"pi-{version}" / "node_modules" / PI_PACKAGE / "package.json", (_LONG_AGO,) * 2
    )
    warmed = CACHE / "node-compile-cache" / f"has-pi-{version}"
    if sys.platform == "linux" and not warmed.exists():
        warm_node_cache(version)
        warmed.touch()


def set_up_from_conda_forge() -> None:
    set_up_node("node20", "20", "21")
    for program in ("actionlint", "mise", "powershell") if sys.platform != "win32" else ():
        if not (CACHE / program / "conda-meta").exists():
            install_from_conda_forge(program, CACHE / program)


def main() -> None:
    is_full = "--full" in sys.argv
    named = os.environ.get("PI_VERSIONS", "").split()
    versions = dict.fromkeys([*PI_VERSIONS, *(MORE_PI_VERSIONS if is_full else ()), *named])
    set_up_node("node22", "22.19", "23")
    with ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(set_up_pi, version) for version in versions]
        jobs.append(pool.submit(set_up_from_conda_forge))
        jobs.append(pool.submit(npm_install, "mermaid", "mermaid@11", "jsdom@26"))
        if is_full:
            jobs.append(pool.submit(npm_install, "packages", "--legacy-peer-deps", *REAL_PACKAGES))
    for job in jobs:
        job.result()


if __name__ == "__main__":
    main()
