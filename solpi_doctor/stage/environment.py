"""The staged Pi's environment, built from an allow-list."""

import os
import re
from collections.abc import Mapping

from solpi_doctor.pi.processes import STAGE_VARIABLE
from solpi_doctor.pi.toolchain import Toolchain
from solpi_doctor.pi.variables import RISKY
from solpi_doctor.stage.credentials import DUMMY
from solpi_doctor.stage.folder import Stage
from solpi_doctor.system.files import absolute
from solpi_doctor.system.secrets import is_secret_name

_KEPT = re.compile(
    r"PATH|PATHEXT|SYSTEMROOT|COMSPEC|PROGRAMFILES.*|LANG|LANGUAGE|LC_\w+|TZ|TERM|USER|LOGNAME|SHELL"
    r"|LD_LIBRARY_PATH|NODE_PATH|SYSTEMDRIVE|WINDIR|USERNAME"
)
_NEVER = re.compile(r"GIT_\w+|SSH_\w+|XAUTHORITY|XDG_\w+|NODE_\w+|PI_STARTUP_BENCHMARK|\w+_DIR")
# Part of a login without being a secret by name, such as AWS_PROFILE.
_CLOUD = re.compile(r"(AWS|AZURE|GOOGLE|GCLOUD|CLOUDFLARE|ANTHROPIC)_\w+")
_SWITCH_NAME = re.compile(r"(SOL_?)?PI_\w+")
# Too plain to be a path, an address or a command.
_SWITCH_VALUE = re.compile(r"[\w,-]{0,32}")
# For `NAME=VALUE`, in Python and JavaScript alike: all whose value the doctor has a use for.
VALUE_NEEDED = (
    rf"^(?:(?:{_KEPT.pattern}|{RISKY.pattern}|HOME|\w+_CODING_AGENT_\w*DIR)="
    rf"|{_SWITCH_NAME.pattern}={_SWITCH_VALUE.pattern}$)"
)


def carried_over(environment: Mapping[str, str]) -> dict[str, str]:
    variables = {}
    for name, value in environment.items():
        if _KEPT.fullmatch(name):
            variables[name] = value
        elif name == "PI_PACKAGE_DIR" and value:
            variables[name] = absolute(value)
        elif _NEVER.fullmatch(name):
            continue
        elif is_secret_name(name) or _CLOUD.fullmatch(name):
            variables[name] = value and DUMMY
        elif _SWITCH_NAME.fullmatch(name) and _SWITCH_VALUE.fullmatch(value):
            variables[name] = value
    return variables


def staged_environment(stage: Stage, toolchain: Toolchain) -> dict[str, str]:
    invocation, node = toolchain.invocation, toolchain.node
    variables = invocation.variables if invocation else carried_over(os.environ)
    folders = [os.path.dirname(node.path)] if node else []
    folders += [os.path.abspath(folder) for folder in os.get_exec_path(variables)]
    home = stage.home
    places = {
        STAGE_VARIABLE: stage.root,
        stage.real.agent_dir_variable: stage.agent_dir,
        "PWD": stage.project,
        "XDG_CONFIG_HOME": home / ".config",
        "XDG_CACHE_HOME": home / ".cache",
        "XDG_DATA_HOME": home / ".local" / "share",
        "XDG_STATE_HOME": home / ".local" / "state",
        "npm_config_cache": home / ".npm",
        **dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), home),
        **dict.fromkeys(("TMPDIR", "TEMP", "TMP", "XDG_RUNTIME_DIR"), stage.temp),
    }
    return {
        **variables,
        **{name: str(place) for name, place in places.items()},
        "PATH": os.pathsep.join(folders),
        "PI_OFFLINE": "1",
        "NO_COLOR": "1",
        # Pi's loader then names each file as it loads it, which shows who hangs and who wraps whom.
        "JITI_DEBUG": "1",
        # Pi then times each extension's import and factory. The probe takes the figures.
        "PI_TIMING": "1",
        "NODE_DISABLE_COMPILE_CACHE": "1",
    }
