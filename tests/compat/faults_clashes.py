"""Clashes between extensions that have nothing to do with SoL-Pi."""

import shutil

from tests.compat.faults import UNVERIFIED, fault
from tests.compat.faults_cure import ONE_PI, command
from tests.support.install import at_start, extension, tool, write


def flag(name):
    return f'pi.registerFlag("{name}", {{ type: "string" }});'


@fault(warnings="TOOL_SHADOWED", names="only that of hashline", only=ONE_PI)
def local_read_ahead_of_a_late_remote_one(install):
    local = install.package("hashline", tool("read"))
    remote = install.package("remote", at_start(tool("read")))
    install.settings(packages=[str(local), str(remote), str(install.solpi)])


@fault(warnings="PACKAGE_DUPLICATE", names="/notes:1 and /notes:2", only=ONE_PI)
def package_that_also_lies_in_extensions(install):
    package = install.package("notes", command("notes"))
    shutil.copytree(package, install.agent / "extensions/notes")
    install.settings(packages=[str(package), str(install.solpi)])


@fault("PACKAGE_DUPLICATE", UNVERIFIED, names="given with -e", only=ONE_PI)
def worktree_of_an_installed_package(install):
    package = install.package("todo", tool("todo"))
    worktree = shutil.copytree(package, install.home / "src/todo-wip")
    install.settings(packages=[str(package), str(install.solpi)])
    return ["-e", str(worktree)]


@fault("TOOL_CONFLICT", UNVERIFIED, names="all claim todo", only=ONE_PI)
def three_claims_at_load_time(install):
    for name in "abc":
        install.loose(f"{name}.ts", tool("todo"))


@fault("FLAG_CONFLICT", UNVERIFIED, names="both claim --plan", only=ONE_PI)
def two_extensions_with_one_flag(install):
    install.loose("a.ts", flag("plan"))
    install.loose("b.ts", flag("plan"))


@fault(only=ONE_PI)
def extension_that_lists_the_projects_extensions_as_it_loads(install):
    write(install.project / ".pi/extensions/todo.ts", extension(tool("todo")))
    install.trust_project()
    install.loose("lister.ts", '(await import("node:fs")).readdirSync(".pi/extensions");')
