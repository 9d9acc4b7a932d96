"""Real Pi behind each kind of launcher. mise is the real one; the rest are equivalent scripts."""

import subprocess

from solpi_doctor.pi.versions import PI_PACKAGE
from tests.support.install import SOUND_PI, write
from tests.support.paths import CACHE, NODE
from tests.support.programs import pis_own, script

CLI = pis_own(SOUND_PI, "dist/bundle/cli.js")
OLD_NODE = CACHE / "node20/bin/node"
MISE = CACHE / "mise/bin/mise"


def put_on_path(install, name, body):
    install.env["PATH"] = f"{install.root}/my bin:{install.env['PATH']}"
    return script(install.root / "my bin" / name, body)


def _only_on_path(install, *folders):
    install.env["PATH"] = ":".join(map(str, (*folders, "/usr/bin", "/bin")))


def _link(link, target):
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(target)


def pis_installer(install):
    """With the Node that the installer brings, and an old one on PATH."""
    write(install.agent / "install/current-version", f"{SOUND_PI}\n")
    _link(install.agent / "install/releases" / SOUND_PI, install.modules.parent)
    _link(install.home / ".local/share/pi-node/current", NODE.parents[1])
    launcher = """
        root=${0%/*}/../install
        read -r version < "$root/current-version"
        PATH=${XDG_DATA_HOME:-$HOME/.local/share}/pi-node/current/bin:$PATH
        PI_MANAGED_INSTALL_ROOT=$root exec "$root/releases/$version/node_modules/.bin/pi" "$@"
    """
    script(install.agent / "bin/pi", launcher)
    _only_on_path(install, install.agent / "bin", OLD_NODE.parent)


def mise(install):
    """Node 22 and Pi for the user, and Node 20 for a project that asks."""
    data = install.home / ".local/share/mise"
    _link(data / "installs/node/22.99.0", NODE.parents[1])
    _link(data / "installs/node/20.99.0", OLD_NODE.parents[1])
    _link(data / f"installs/npm-earendil-works-pi-coding-agent/{SOUND_PI}/bin/pi", CLI)
    tools = f'[tools]\nnode = "22.99.0"\n"npm:{PI_PACKAGE}" = "{SOUND_PI}"\n'
    write(install.home / ".config/mise/config.toml", tools)
    for name in ("pi", "node", "npm"):
        _link(data / "shims" / name, MISE)
    install.env["MISE_OFFLINE"] = "1"
    _only_on_path(install, data / "shims", MISE.parent)


def asdf(install):
    """Pi is a global package of Node 22 alone."""
    data = install.home / ".asdf"
    for name, target in (("22.99.0/bin/node", NODE), ("20.99.0/bin/node", OLD_NODE)):
        _link(data / "installs/nodejs" / name, target)
    _link(data / "installs/nodejs/22.99.0/bin/pi", CLI)
    write(install.home / ".tool-versions", "nodejs 22.99.0\n")
    shim = """
        version=$(sed -n 's/^nodejs //p' .tool-versions ~/.tool-versions 2>/dev/null | head -1)
        bin=$HOME/.asdf/installs/nodejs/$version/bin name=${0##*/}
        [ -x "$bin/$name" ] || { echo "No version is set for command $name" >&2; exit 126; }
        PATH=$bin:$PATH exec "$bin/$name" "$@"
    """
    for name in ("pi", "node", "npm"):
        script(data / "shims" / name, shim)
    _only_on_path(install, data / "shims")


def volta(install):
    """One program serves as every shim, and runs Pi as its child on the Node that it is tied to."""
    data = install.home / ".volta"
    _link(data / "tools/image/node/22.99.0", NODE.parents[1])
    _link(data / "tools/image/packages" / PI_PACKAGE / "bin/pi", CLI)
    shim = f"""
        image=$HOME/.volta/tools/image
        PATH=$image/packages/{PI_PACKAGE}/bin:$image/node/22.99.0/bin:/bin
        "${{0##*/}}" "$@"
    """
    for name in ("pi", "node", "npm"):
        _link(data / "bin" / name, script(data / "bin/volta-shim", shim))
    _only_on_path(install, data / "bin")


def nvm_loaded_on_demand(install):
    """nvm itself only sets PATH. Many keep it out of their profile with a wrapper like this."""
    folder = install.home / ".nvm/versions/node/v22.99.0/bin"
    for name, target in (("node", NODE), ("npm", NODE.with_name("npm")), ("pi", CLI)):
        _link(folder / name, target)
    write(install.home / ".nvm/nvm.sh", "PATH=$HOME/.nvm/versions/node/v22.99.0/bin:$PATH\n")
    _only_on_path(install, OLD_NODE.parent)
    put_on_path(install, "pi", '. ~/.nvm/nvm.sh; exec pi "$@"')


def real_pi_starts(install):
    """Pi as its user starts it, as the witness."""
    command = ["pi", "--offline", "--mode", "rpc", "--no-session"]
    options = {
        "cwd": install.project,
        "env": install.warm_env(),
        "timeout": 60,
        "capture_output": True,
    }
    answer = subprocess.run(command, input=b'{"type": "get_state"}\n', **options)
    return answer.returncode == 0 and b'"get_state"' in answer.stdout
