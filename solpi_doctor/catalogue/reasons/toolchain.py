"""Reasons about Node, npm and Pi itself."""

from solpi_doctor.catalogue.finding import Reason
from solpi_doctor.pi.versions import (
    NODE_FLOOR,
    PI_FLOOR,
    PI_PACKAGE,
    RETIRED_PACKAGE,
    TESTED_UPSTREAM,
)

_STATIC = "solpi-doctor doctor --static"
_GET_NODE = f"Install Node {NODE_FLOOR} or later, and put it first on PATH."
_LIVE = "solpi-doctor doctor"
_GET_PI = f"Run `npm install -g {PI_PACKAGE}`."

NODE_NOT_FOUND = Reason(
    code="NODE_NOT_FOUND",
    severity="error",
    title="The Node that Pi needs is missing",
    meaning="The `node` that Pi's first line names is not there, or does not run.",
    impact="Pi cannot start.",
    detection="The doctor reads the first line of `pi`, finds that Node and asks its version.",
    steps=(_GET_NODE, "With a version manager, check that it is set up in this shell or CI job."),
    confirm=_STATIC,
)
NODE_TOO_OLD = Reason(
    code="NODE_TOO_OLD",
    severity="error",
    title="Pi would run on a Node that is too old",
    meaning=f"The Node that `pi` runs is below {NODE_FLOOR}, or outside Pi's `engines` range.",
    impact="Pi crashes at start, even for `--version`, with an error that never mentions Node.",
    detection="The version of the Node that `pi` would run, which may not be the first on PATH.",
    steps=(
        _GET_NODE,
        "If a project pins an old Node for a version manager, the finding names the file.",
        "Install Pi again with that Node's npm.",
    ),
    confirm=_STATIC,
)
NPM_NOT_FOUND = Reason(
    code="NPM_NOT_FOUND",
    severity="warning",
    title="npm is not on PATH",
    meaning="No program named `npm` was found.",
    impact="What is installed keeps working, but Pi cannot install or update a package.",
    detection="A search of PATH.",
    steps=("Install npm, which comes with Node, and put it on PATH.",),
    confirm=_STATIC,
)
PI_NOT_FOUND = Reason(
    code="PI_NOT_FOUND",
    severity="error",
    title="Pi was not found",
    meaning="No program named `pi` is on PATH, or the file given with `--pi` cannot be run.",
    impact="SoL-Pi has no host. The doctor can report only what files say.",
    detection="A search of PATH, or a look at the `--pi` file.",
    steps=(_GET_PI, "If Pi is installed elsewhere, pass `--pi PATH`."),
    confirm=_STATIC,
)
PI_TOO_OLD = Reason(
    code="PI_TOO_OLD",
    severity="error",
    title="Pi is too old for SoL-Pi",
    meaning=f"Pi is below {PI_FLOOR}. Often it is the retired package `{RETIRED_PACKAGE}`, or "
    "npm picked an old release because Node is old.",
    impact="SoL-Pi uses parts of Pi that this release lacks.",
    detection="The name and version in Pi's package.json, which a launcher is followed to.",
    steps=(f"Check that Node is {NODE_FLOOR} or later, and remove the retired package.", _GET_PI),
    confirm=_STATIC,
)
PI_VERSION_UNTESTED = Reason(
    code="PI_VERSION_UNTESTED",
    severity="info",
    title="SoL-Pi is not known to be tested on this Pi",
    meaning=f"SoL-Pi's authors are known to test on Pi {', '.join(TESTED_UPSTREAM)}.",
    impact="None by itself. Pi's releases have broken SoL-Pi without any message before.",
    detection="Pi's version is not in that list, or a session log has a newer format.",
    steps=("Run `solpi-doctor selftest` to try the mechanisms on this Pi.",),
    confirm="solpi-doctor selftest",
)
PI_MULTIPLE_INSTALLS = Reason(
    code="PI_MULTIPLE_INSTALLS",
    severity="warning",
    title="There is more than one Pi on PATH",
    meaning="PATH leads to different installs of Pi. Links and shims for one install count once.",
    impact="An update can change one while another runs, and shells can differ in which they run.",
    detection="Every `pi` on PATH is traced to its package.",
    steps=("Uninstall those that you do not use, or take their folders off PATH.",),
    confirm=_STATIC,
)
PI_PACKAGES_MIXED = Reason(
    code="PI_PACKAGES_MIXED",
    severity="warning",
    title="Pi's own packages do not match",
    meaning="One of Pi's `pi-*` packages is outside the range that Pi declares, or their versions "
    "differ and Pi fails to start. A later patch release inside the range is normal.",
    impact="Pi can crash on a missing export.",
    detection="Each package is found as Node would find it, and held against Pi's package.json.",
    steps=(f"Run `npm uninstall -g {PI_PACKAGE}`, then install it again.",),
    confirm=_STATIC,
)
HOST_UNSUPPORTED = Reason(
    code="HOST_UNSUPPORTED",
    severity="warning",
    title="The host is oh-my-pi",
    meaning="oh-my-pi is a fork of Pi with its own packages, folders and extension API.",
    impact="Upstream SoL-Pi is not written for it, and the doctor does not start it.",
    detection="The chosen program is `omp` or an `@oh-my-pi` package, or `omp` is all there is.",
    steps=("Use Pi itself (`--pi PATH` names it), or a fork of SoL-Pi made for oh-my-pi.",),
    confirm=_STATIC,
)
PI_LAUNCHER_NOT_FOLLOWED = Reason(
    code="PI_LAUNCHER_NOT_FOLLOWED",
    severity="info",
    title="Pi's launcher cannot be followed",
    meaning="`pi` or `node` is a shim or a wrapper that has to write or connect, or that hides "
    "what it starts and does not work on the stage.",
    impact="None on Pi. The doctor can report only what files say.",
    detection="The launcher is run once in your home and project, confined, with a preload that "
    "stops it just short of Pi's code.",
    steps=(
        "Run `pi --version` once, so that a version manager can fetch and cache what it needs.",
        "Or name Pi's own cli.js with `--pi`.",
    ),
    confirm=_LIVE,
)
PI_ENVIRONMENT_BROKEN = Reason(
    code="PI_ENVIRONMENT_BROKEN",
    severity="error",
    title="An environment variable stops Pi",
    meaning="`NODE_OPTIONS`, `PI_PACKAGE_DIR`, a malformed `HTTPS_PROXY` or one of their kind has "
    "a value with which Pi cannot start.",
    impact="Pi crashes at start, often with an error that does not name the variable. Installing "
    "Pi again does not help.",
    detection="When such a variable is set, a Pi with no extensions is started with it, and if "
    "that fails, without it. The value is never reported.",
    steps=(
        "Unset the variable, and remove it from the shell profile or CI job that sets it.",
        "If you need it, start `pi` yourself: its error shows what is wrong with the value.",
    ),
    confirm=_LIVE,
)
PI_ENVIRONMENT_UNTRIED = Reason(
    code="PI_ENVIRONMENT_UNTRIED",
    severity="info",
    title="An environment variable could not be tried",
    meaning="A variable such as `NODE_OPTIONS` loads code that has to write, to connect, or to "
    "run a program. The doctor allows none of those.",
    impact="The report describes Pi without that variable.",
    detection="A Pi with no extensions fails with the variable, after it was refused something.",
    steps=("Start `pi` yourself. If it starts, there is nothing to do.",),
    confirm=_LIVE,
)
PI_FETCH_FAILED = Reason(
    code="PI_FETCH_FAILED",
    severity="error",
    title="A version of Pi could not be fetched",
    meaning="`compat` asked your npm for a version of Pi, and did not get it.",
    impact="That Pi is not tried. The others are.",
    detection="npm's exit status and error code.",
    steps=(
        f"See whether `npm view {PI_PACKAGE} versions` works, and lists that version.",
        "With no network, give the path of an installed Pi, or a `--cache` that holds it.",
    ),
    confirm="solpi-doctor compat latest",
)
