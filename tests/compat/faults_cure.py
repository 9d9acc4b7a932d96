"""Faults whose cheapest cure is a filter or an extension's own switch."""

from tests.compat.faults import SHADOWED, fault
from tests.support.install import SOUND_PI, extension, tool, write

ONE_PI = (SOUND_PI,)


def command(name):
    return f'pi.registerCommand("{name}", {{ description: "", handler: async () => {{}} }});'


def toolbox(install, **bodies):
    """A package with several extensions, each of which has a command of its file's name."""
    folder = install.home / "src/toolbox"
    write(folder / "package.json", {"name": "toolbox", "pi": {"extensions": ["extensions/*.ts"]}})
    for name, body in bodies.items():
        write(folder / f"extensions/{name}.ts", extension(body + command(name)))
    return str(folder)


def tool_display(install, *tools):
    """As pi-tool-display does, it claims each tool unless its config.json says otherwise."""
    path = "process.env.HOME + '/.pi/agent/extensions/pi-tool-display/config.json'"
    body = (
        f"const fs = await import('node:fs'), path = {path};"
        "const config = fs.existsSync(path) ? JSON.parse(fs.readFileSync(path, 'utf8')) : {};"
    )
    for name in tools:
        body += f"if (config.registerToolOverrides?.{name} !== false) {tool(name)}"
    return str(install.package("pi-tool-display", body + command("tool-display")))


@fault(SHADOWED, names='"entry": "extensions/edits.ts"', only=ONE_PI)
def one_file_of_a_package_takes_edit(install):
    package = toolbox(install, edits=tool("edit"), notes=tool("notes"), todos="")
    install.settings(packages=[package, str(install.solpi)])


@fault(SHADOWED, names='"registerToolOverrides", "write"', only=ONE_PI)
def rival_with_a_switch_of_its_own(install):
    install.settings(packages=[tool_display(install, "write", "read"), str(install.solpi)])


@fault(SHADOWED, names='"entry": "."', only=ONE_PI)
def rival_that_is_a_bare_folder(install):
    folder = write(install.home / "src/bare/index.ts", extension(tool("edit"))).parent
    write(install.project / ".pi/settings.json", {"packages": [str(folder)]})
    install.trust_project()


@fault("CONFIG_INVALID_JSON CONFIG_UNKNOWN_KEY CONFIG_INVALID_VALUE", names="BOM", only=ONE_PI)
def config_as_notepad_left_it(install):
    lines = [
        "\ufeff{",
        '\t"version": 1,',
        '\t"action_fusion": true, // on',
        '\t"observationPack": "true",',
        "}",
    ]
    write(install.agent / "sol-pi.json", "\r\n".join(lines))


@fault("FUSION_TOOL_INACTIVE", names="--exclude-tools grep", only=ONE_PI)
def write_among_the_excluded_tools(install):
    return ["--exclude-tools", "write,grep"]
