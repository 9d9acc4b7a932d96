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
from pathlib import Path, PureWindowsPath

import rattler

REPOSITORY = Path(__file__).resolve().parent.parent
FOLDER = (REPOSITORY / ".cache").resolve() / "wine"
PYTHON = FOLDER / "python"
FROM_CONDA_FORGE = {
    "python": "python 3.11.*",
    "node22": "nodejs >=22.19,<23",
    "node20": "nodejs 20.*",
    "bash": "m2-bash",
}
TEST_TOOLS = ("hypothesis", "pytest", "pytest-xdist")
WINE = {
    "WINEPREFIX": str(FOLDER / "prefix"),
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


def make_prefix() -> None:
    library = FOLDER / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    if library.exists():
        return
    subprocess.run(["wine", "winecfg", "/v", "win10"], check=True)
    if not library.exists():
        exports = FOLDER / "bcryptprimitives.def"
        exports.write_text(MISSING_LIBRARY)
        link = ["x86_64-w64-mingw32-ld", "--shared", "--entry=0", "-o", library, exports]
        subprocess.run(link, check=True)


def place_programs() -> None:
    """Bash goes where Pi looks for Git Bash. Wine's cmd.exe cannot run the pi.cmd of npm's."""
    git = FOLDER / "prefix/drive_c/Program Files/Git"
    if not git.exists():
        git.mkdir()
        (git / "bin").symlink_to(FOLDER / "bash/Library/usr/bin")
        (git.parent / "tmp").mkdir()
    for modules in FOLDER.parent.glob("pi-*/node_modules"):
        script = PureWindowsPath((modules / ".bin/pi").readlink())
        (modules / ".bin/pi.cmd").write_text(f'@node "%~dp0{script}" %*\r\n')


def run_under_wine(arguments: list[str]) -> int:
    command = ["wine", PYTHON / "python.exe", *PYTEST, *arguments]
    # Windows Python cannot take a Unix file for its standard streams.
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=REPOSITORY, **pipes) as tests:
        while printed := tests.stdout.read1():
            os.write(sys.stdout.fileno(), printed)
    return tests.returncode


def main() -> int:
    if not (shutil.which("wine") and shutil.which("x86_64-w64-mingw32-ld")):
        sys.exit(__doc__)
    os.environ.update(WINE)
    asyncio.run(install_programs())
    install_libraries()
    arguments = ["tests/windows", *sys.argv[1:]]
    print("On Linux, for the codes to compare with:", flush=True)
    if status := subprocess.call([sys.executable, *PYTEST, *arguments], cwd=REPOSITORY):
        return status
    try:
        make_prefix()
        place_programs()
        return run_under_wine(arguments)
    finally:
        subprocess.run(["wineserver", "--kill"])


if __name__ == "__main__":
    sys.exit(main())
