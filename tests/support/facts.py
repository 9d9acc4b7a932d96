"""An install's facts without an install, so that a check is tested in five lines.

`an_install()` is sound: Pi 0.85.1, and a SoL-Pi with no known bug that has fusion and packing on.
"""

from solpi_doctor.install.facts import InstallFacts
from solpi_doctor.install.probe import Loaded, Probe, Tool
from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.flags import parse_flags
from solpi_doctor.pi.inventory import Extension, Inventory, Package
from solpi_doctor.pi.locations import Locations
from solpi_doctor.pi.merged_settings import Settings
from solpi_doctor.pi.settings import Place
from solpi_doctor.pi.toolchain import Program, Toolchain
from solpi_doctor.pi.trust import Trust
from solpi_doctor.pi.versions import PI_PACKAGE
from solpi_doctor.solpi.config.choice import Configs
from solpi_doctor.solpi.config.file import ConfigFile
from solpi_doctor.solpi.copies import SolPiCopy

HOME = "/home/user"
AGENT = f"{HOME}/.pi/agent"
_TOOLS_OF = {
    "actionFusion": ("edit", "write"),
    "observationPack": ("obs_recall",),
    "onlineContextCompact": ("update_plan",),
}


def loose(name, *tools, **loaded):
    """A file in the user's extensions folder, which claims these tools."""
    path = f"{AGENT}/extensions/{name}"
    extension = Extension(path=path, real_path=path, scope="user", origin="folder")
    return extension, Loaded(path=path, tools=tools, **loaded)


def packaged(name, *tools, entry="index.ts", **loaded):
    """An entry point of the user's package `npm:name`."""
    path = f"{AGENT}/npm/node_modules/{name}/{entry}"
    extension = Extension(
        path=path,
        real_path=path,
        scope="user",
        origin="package",
        package=f"npm:{name}",
        listed_at=Place(path=f"{AGENT}/settings.json", line=3, column=5),
    )
    return extension, Loaded(path=path, tools=tools, **loaded)


def an_install(*before, after=(), pi="0.85.1", config=(), flags=(), bugs=(), probe=(), **fields):
    """`before` and `after` load on either side of SoL-Pi. `probe` and `fields` replace facts."""
    values = {"version": 1, "actionFusion": True, "observationPack": True, **dict(config)}
    own_tools = [name for key, names in _TOOLS_OF.items() if values.get(key) for name in names]
    solpi = packaged("sol-pi", *own_tools, hooks=("session_start", "context", "tool_result"))
    extensions, loaded = zip(*before, solpi, *after, strict=True)
    root = f"{AGENT}/npm/node_modules/sol-pi"
    seen = {"outcome": "answered", "pi_version": pi, "node_version": "22.19.0", "trusted": True}
    facts = InstallFacts(
        toolchain=Toolchain(
            pi=PiExecutable(path="/usr/bin/pi", kind="node", package=PI_PACKAGE, version=pi),
            node=Program(path="/usr/bin/node", version="22.19.0"),
            npm=Program(path="/usr/bin/npm"),
        ),
        locations=Locations(home=HOME, project=f"{HOME}/project", agent_dir=AGENT),
        flags=parse_flags(flags)[0],
        settings=Settings(),
        trust=Trust(answer="yes", ground="nothing-guarded"),
        inventory=Inventory(packages=_packages(extensions), extensions=extensions),
        copies=[SolPiCopy(extension=solpi[0], entry=solpi[0].path, root=root, unfixed=bugs)],
        configs=Configs(
            project=ConfigFile(path=f"{HOME}/project/.pi/sol-pi.json", exists=False),
            user=ConfigFile(path=f"{AGENT}/sol-pi.json", exists=True, values=values),
        ),
        probe=Probe(
            **seen | {"tools": _tools(loaded, solpi[1]), "extensions": loaded} | dict(probe)
        ),
    )
    return facts.but(**fields)


def codes(findings):
    return [finding.code for finding in findings]


def _packages(extensions):
    listed = {extension.package: extension for extension in extensions if extension.package}
    return [
        Package(
            source=source,
            scope="user",
            kind="npm",
            path=f"{AGENT}/npm/node_modules/{source.removeprefix('npm:')}",
            state="installed",
            listed_at=extension.listed_at,
            entry=f'"{source}"',
        )
        for source, extension in listed.items()
    ]


def _tools(loaded, solpi):
    owners = dict.fromkeys(("read", "bash", "edit", "write"))
    for extension in reversed(loaded):
        owners |= dict.fromkeys(extension.tools, extension.path)
    fused = {name for name in ("edit", "write") if owners[name] == solpi.path}
    return [
        Tool(
            name=name,
            owner=owner,
            sent=True,
            has_then_run=name in fused,
            sent_then_run=name in fused,
        )
        for name, owner in owners.items()
    ]
