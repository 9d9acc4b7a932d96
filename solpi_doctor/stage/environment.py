"""The staged Pi's environment: the user's, less credentials and whatever leads off the stage."""

import os
import re
from collections.abc import Mapping

from solpi_doctor.pi.processes import STAGE_VARIABLE
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.pi.variables import RISKY
from solpi_doctor.stage.credentials import DUMMY, without_secrets
from solpi_doctor.stage.folder import Stage
from solpi_doctor.system.files import absolute
from solpi_doctor.system.secrets import is_secret_name

# Places that programs only read.
_AS_THEY_ARE = re.compile(
    r"PATH|SYSTEMROOT|COMSPEC|PROGRAMFILES.*|SYSTEMDRIVE|WINDIR|SHELL|TZ|LD_LIBRARY_PATH|NODE_PATH"
    r"|PI_PACKAGE_DIR"
)
# Each leads to a repository, a screen, a terminal, a daemon or a process, or would change the run.
_NEVER = re.compile(
    r"(GIT|SSH|DBUS|DOCKER|GPG|SOLPI_DOCTOR|TMUX|ZELLIJ|KITTY|WEZTERM|CMUX|HYPRLAND|NVIM)(_\w+)?"
    r"|\w*DISPLAY|STY|WINDOWID|XAUTHORITY|\w+_(SOCK|SOCKET|FD|PID)|NODE_(?!ENV$|PATH$)\w+"
    r"|\w+_CODING_AGENT_\w*DIR|FORCE_COLOR|(?i:\w+_proxy)"
)
_NOT_FOR_REAL = re.compile(rf"{RISKY.pattern}|NODE_(?!ENV$|PATH$)\w+|FORCE_COLOR|SOLPI_DOCTOR_\w+")
_HOLDS_A_LOGIN = re.compile(r"(?i)headers|webhook|_pwd?$")
# MAX_TOKENS=4096 and USE_AUTH=false hold no credential, whatever their names suggest.
_NO_CREDENTIAL = re.compile(r"(?i)\w*=(true|false|[01]|)|\w*(TOKENS|TIMEOUT)\w*=\d+")
_NAMES_A_PEER = re.compile(r"(?i)\w*(HOSTS?|ADDR|ADDRESS|SERVER|ENDPOINT|PORT|UR[LI])")
_URL = re.compile(r"(?i)(?P<start>(?!file:)[a-z][\w+.:-]*://(?:[^/@\s]*@)?)[^/?#\s]+(?P<rest>\S*)")
_HAS_A_PLACE = re.compile(r"""(^|[\s=:;,"'])(~|\.\.)?[/\\]|[/\\]\.\.|^(~|\.\.)$""")
_NO_HOST = "solpi-doctor.invalid"
WITHHELD = "(withheld)"
# npx and uvx then run what they have cached, or fail at once. Else they retry for a minute.
NO_FETCHING = {"npm_config_offline": "true", "UV_OFFLINE": "1"}


def carried_over(environment: Mapping[str, str]) -> dict[str, str]:
    """With dummies for credentials. The variables that can stop Pi have a trial of their own."""
    variables = {}
    for name, value in environment.items():
        if name == "PI_PACKAGE_DIR" and value:
            variables[name] = absolute(value)
        elif _AS_THEY_ARE.fullmatch(name):
            variables[name] = value
        elif not (_NEVER.fullmatch(name) or RISKY.fullmatch(name)):
            variables[name] = _without_credential(name, value)
    return variables


def _without_credential(name: str, value: str) -> str:
    is_secret = is_secret_name(name) or _HOLDS_A_LOGIN.search(name) or value == WITHHELD
    if not is_secret or _NO_CREDENTIAL.fullmatch(f"{name}={value}"):
        return without_secrets(value)
    return f"https://{_NO_HOST}/{DUMMY}" if _URL.fullmatch(value) else DUMMY


def names_of_credentials(environment: Mapping[str, str]) -> list[str]:
    return [
        name
        for name, value in environment.items()
        if not (_AS_THEY_ARE.fullmatch(name) or RISKY.fullmatch(name))
        and _without_credential(name, value) != value
    ]


def _on_stage(name: str, value: str, stage: Stage) -> str | None:
    """None for a value that leads to a real place or peer, which the stage could act on."""
    if _AS_THEY_ARE.fullmatch(name):
        return value
    # Where the kernel does not confine a program, the guard lets none start.
    is_offline = stage.rules.is_wanted
    if url := _URL.fullmatch(value):
        return value if is_offline else f"{url['start']}{_NO_HOST}{url['rest']}"
    if os.path.isabs(value) and os.pathsep not in value:
        return _place_on_stage(os.path.normpath(value), stage)
    if _HAS_A_PLACE.search(value):
        return None
    is_peer = _NAMES_A_PEER.fullmatch(name) or re.fullmatch(r"[\w.-]+:\d{2,5}", value)
    return None if is_peer and not is_offline else value


def _place_on_stage(path: str, stage: Stage) -> str | None:
    """A file of home or the project is lent to the extension that looks for it on the stage."""
    is_program = os.name == "posix" and os.path.isfile(path) and os.access(path, os.X_OK)
    if not is_program and (stand_in := stage.staged(path)):
        return str(stand_in)
    is_read_only = os.path.exists(path) and not os.access(path, os.W_OK)
    return path if is_program or is_read_only else None


def staged_environment(stage: Stage, toolchain: Toolchain) -> dict[str, str]:
    invocation, node = toolchain.invocation, toolchain.node
    carried = invocation.variables if invocation else carried_over(os.environ)
    moved = {name: _on_stage(name, value, stage) for name, value in carried.items()}
    variables = {name: value for name, value in moved.items() if value is not None}
    folders = [os.path.dirname(node.path)] if node else []
    folders += [os.path.abspath(folder) for folder in os.get_exec_path(variables)]
    home = stage.home
    usual = {
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_CACHE_HOME": home / ".cache",
        "XDG_DATA_HOME": home / ".local" / "share",
        "XDG_STATE_HOME": home / ".local" / "state",
    }
    places = {
        STAGE_VARIABLE: stage.root,
        stage.real.agent_dir_variable: stage.agent_dir,
        "PWD": stage.project,
        "npm_config_cache": home / ".npm",
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), home),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR"), stage.temp),
    }
    return {
        **{name: str(place) for name, place in usual.items()},
        **variables,
        **{name: str(place) for name, place in places.items()},
        **(NO_FETCHING if stage.rules.is_wanted else {}),
        "PATH": os.pathsep.join(folders),
        "PI_OFFLINE": "1",
        "NO_COLOR": "1",
        # Pi's loader then names each file as it loads it, which shows who hangs and who wraps whom.
        "JITI_DEBUG": "1",
        # Pi then times each extension's import and factory. The probe takes the figures.
        "PI_TIMING": "1",
        "NODE_DISABLE_COMPILE_CACHE": "1",
    }


def real_environment(stage: Stage, toolchain: Toolchain) -> dict[str, str]:
    """For a start in the real home: the user's variables and the launcher's, with our temp folder.

    A preload would run ahead of any guard, so the risky ones stay out.
    """
    usual = carried_over(os.environ)
    launched = toolchain.invocation.variables if toolchain.invocation else usual
    real = {name: value for name, value in os.environ.items() if not _NOT_FOR_REAL.fullmatch(name)}
    real |= {name: value for name, value in launched.items() if usual.get(name) != value}
    temp = dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(stage.temp))
    quiet = {"PI_OFFLINE": "1", "NO_COLOR": "1", "NODE_DISABLE_COMPILE_CACHE": "1"}
    package = {name: value for name, value in launched.items() if name == "PI_PACKAGE_DIR"}
    return real | temp | quiet | package
