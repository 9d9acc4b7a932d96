"""Run tests/windows on Windows builds of Python, Node and Pi, under Wine. Arguments go to pytest.

    apt-get install wine wine64 binutils-mingw-w64-x86-64
    .cache/venv/bin/python scripts/wine.py [PYTEST ARGUMENTS]

Run scripts/test once first: it installs the Pis. The rest goes into .cache/wine.
"""

import asyncio
import os
import shutil
import subprocess
import sys
import threading
import uuid
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import chain
from pathlib import Path, PureWindowsPath

import rattler

from solpi_doctor.system.processes import kill_marked

REPOSITORY = Path(__file__).resolve().parent.parent
FOLDER = (REPOSITORY / ".cache").resolve() / "wine"
PYTHON = FOLDER / "python"
FROM_CONDA_FORGE = {
    "python": "python 3.11.*",
    "node22": "nodejs >=22.19,<23",
    "node20": "nodejs 20.*",
    "bash": "m2-bash",
}
TEST_TOOLS = ("hypothesis", "pytest")
WINE = {
    "WINEDEBUG": "-all",
    # No offer to download .NET or a browser, no entry in the desktop's menu, and no debugger.
    "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe=",
    "LC_ALL": "C.UTF-8",
    "SOLPI_WINE_FOLDER": f"Z:{FOLDER}",
    "SOLPI_LINUX_CODES": str(FOLDER / "linux-codes"),
}
# Rust's standard library, and so pydantic, needs a function that Wine 8 has under another name.
MISSING_LIBRARY = "EXPORTS\nProcessPrng = advapi32.SystemFunction036\n"
PYTEST = ("-m", "pytest", "-p", "no:cacheprovider")
# A Wine of its own runs on each.
CORES = sorted(os.sched_getaffinity(0))[:4]
BATCH_SECONDS = 900
# Only a crash of Wine itself is tried again.
TRIES = 3
CRASHED = "Wine crashed"


async def install_programs() -> None:
    windows = rattler.GenericVirtualPackage(
        rattler.PackageName("__win"), rattler.Version("10"), rattler.BuildString("0")
    )
    for name, spec in FROM_CONDA_FORGE.items():
        if not (FOLDER / name / "conda-meta").exists():
            print(f"Installing {spec} for Windows from conda-forge", flush=True)
            records = await rattler.solve(
                ["conda-forge"], [spec], platforms=["win-64", "noarch"], virtual_packages=[windows]
            )
            await rattler.install(
                records, FOLDER / name, platform=rattler.Platform("win-64"), show_progress=False
            )


def install_libraries() -> None:
    platform = ["--python-platform=windows", "--python-version=3.11"]
    target = f"--target={PYTHON / 'Lib' / 'site-packages'}"
    wanted = ["-r", REPOSITORY / "pyproject.toml", *TEST_TOOLS]
    command = [sys.executable, "-m", "uv", "pip", "install", "--quiet", *platform, target, *wanted]
    subprocess.run(command, check=True)


def make_prefix(prefix: Path) -> None:
    env = os.environ | {"WINEPREFIX": str(prefix)}
    library = prefix / "drive_c/windows/system32/bcryptprimitives.dll"
    if not library.exists():
        subprocess.run(["wine", "winecfg", "/v", "win10"], env=env, check=True)
        subprocess.run(["wineserver", "--wait"], env=env, check=True)
    if not library.exists():
        exports = prefix / "bcryptprimitives.def"
        exports.write_text(MISSING_LIBRARY)
        link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, exports]
        subprocess.run(link, check=True)
    # Where Pi looks for Git Bash.
    git = prefix / "drive_c/Program Files/Git"
    if not git.exists():
        git.mkdir()
        (git / "bin").symlink_to(FOLDER / "bash/Library/usr/bin")
        (git.parent / "tmp").mkdir()


def write_launchers() -> None:
    """Wine's cmd.exe cannot run the pi.cmd of npm's."""
    for modules in FOLDER.parent.glob("pi-*/node_modules"):
        script = PureWindowsPath((modules / ".bin/pi").readlink())
        (modules / ".bin/pi.cmd").write_text(f'@node "%~dp0{script}" %*\r\n')


def batches_of(arguments: list[str]) -> list[list[str]]:
    """The chosen tests, with those of one fault together."""
    command = [sys.executable, *PYTEST, "--collect-only", "--quiet", *arguments]
    listed = subprocess.check_output(command, cwd=REPOSITORY, text=True).splitlines()
    by_case = defaultdict(list)
    for test in (line for line in listed if "::" in line):
        by_case[test.rpartition("[")[2]].append(test)
    return list(by_case.values())


def run_batch(tests: list[str], prefix: Path) -> tuple[str, str]:
    """The outcome and the output. Wine's server can crash, and leave its programs hanging."""
    command = ["wine", PYTHON / "python.exe", *PYTEST, "--quiet", "--tb=short", *tests]
    mark = uuid.uuid4().hex
    env = os.environ | {"WINEPREFIX": str(prefix), "SOLPI_WINE_BATCH": mark}
    # Windows Python cannot take a Unix file for its standard streams.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    end_wine = partial(kill_marked, "SOLPI_WINE_BATCH", mark)
    deadline = threading.Timer(BATCH_SECONDS, end_wine)
    deadline.start()
    printed = ""
    with subprocess.Popen(command, cwd=REPOSITORY, env=env, errors="replace", **pipes) as pytest:
        try:
            for line in pytest.stdout:
                printed += line
                if "wineserver crashed" in line:
                    return CRASHED, printed
        finally:
            deadline.cancel()
            end_wine()
    return "passed" if pytest.returncode == 0 else "FAILED", printed


def work_through(waiting: deque[list[str]], core: int) -> list[str]:
    """Each file call is a message to Wine's server, and is far quicker on the same core."""
    os.sched_setaffinity(0, {core})
    prefix = FOLDER / f"prefix-{core}"
    make_prefix(prefix)
    outcomes = []
    while waiting:
        tests = waiting.popleft()
        for _ in range(TRIES):
            outcome, printed = run_batch(tests, prefix)
            shown = printed.splitlines()[-1] if outcome == "passed" else printed
            print(f"{outcome}: {tests[0].partition('::')[2]}: {shown}", flush=True)
            if outcome != CRASHED:
                break
        outcomes.append(outcome)
    return outcomes


def run_under_wine(arguments: list[str]) -> int:
    waiting = deque(batches_of(arguments))
    with ThreadPoolExecutor(len(CORES)) as wines:
        outcomes = Counter(chain(*wines.map(partial(work_through, waiting), CORES)))
    print(", ".join(f"{outcome}: {count}" for outcome, count in outcomes.items()))
    return int(set(outcomes) != {"passed"})


def main() -> int:
    if not (shutil.which("wine") and shutil.which("x86_64-w64-mingw32-ld")):
        sys.exit(__doc__)
    os.environ.update(WINE)
    asyncio.run(install_programs())
    install_libraries()
    write_launchers()
    arguments = ["tests/windows", *sys.argv[1:]]
    print("On Linux, for the codes to compare with:", flush=True)
    on_linux = [sys.executable, *PYTEST, f"--numprocesses={len(CORES) + 1}", *arguments]
    return subprocess.call(on_linux, cwd=REPOSITORY) or run_under_wine(arguments)


if __name__ == "__main__":
    sys.exit(main())
