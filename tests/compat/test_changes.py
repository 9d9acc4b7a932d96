"""A change that is only tried gives the facts of an install where it was really made."""

import json
import shutil
from dataclasses import replace
from typing import get_args

import pytest

from solpi_doctor.examine.examine import examine
from solpi_doctor.examine.reading import read, with_originals
from solpi_doctor.install import changes
from solpi_doctor.install.setup import ChangeError, apply
from solpi_doctor.pi.target import Target
from tests.support.install import NEWEST_PI, SOUND_CONFIG, Install, extension, tool, write
from tests.support.selection import full

CASES = {}


def case(kind):
    """A case seeds, yields its change, then makes it for real. It may return a Target's fields."""

    def register(function):
        CASES[function.__name__] = kind, function
        return function

    return register


def settings(install):
    return str(install.agent / "settings.json")


def config(install):
    return str(install.agent / "sol-pi.json")


def with_rival(install):
    rival = str(install.package("rival", tool("edit")))
    install.settings(packages=[str(install.solpi), rival])
    return rival


def run_pi(install, *arguments):
    done = install.pi(*arguments)
    assert done.returncode == 0, done.stderr


@case(changes.SetKey)
def key_set(install):
    yield changes.SetKey(file=config(install), keys=("actionFusion",), value=False)
    install.config(actionFusion=False)


@case(changes.SetKey)
def key_set_in_an_extensions_own_new_file(install):
    file = "extensions/mine/config.json"
    path = f"process.env.HOME + '/.pi/agent/{file}'"
    install.loose("reader.ts", f"if ((await import('node:fs')).existsSync({path})) {tool('edit')}")
    yield changes.SetKey(file=str(install.agent / file), keys=("a", "b"), value=1)
    write(install.agent / file, {"a": {"b": 1}})


@case(changes.RenameKey)
def key_renamed(install):
    write(install.agent / "sol-pi.json", {"version": 1, "fusion": True})
    yield changes.RenameKey(file=config(install), keys=("fusion",), name="actionFusion")
    write(install.agent / "sol-pi.json", {"version": 1, "actionFusion": True})


@case(changes.RemoveKey)
def key_removed(install):
    install.settings(defaultTools=["read"])
    yield changes.RemoveKey(file=settings(install), keys=("defaultTools",))
    write(install.agent / "settings.json", {"packages": [str(install.solpi)]})


@case(changes.RemoveOverridden)
def duplicate_removed(install):
    write(install.agent / "sol-pi.json", '{"version": 2, "version": 1, "actionFusion": true}')
    yield changes.RemoveOverridden(file=config(install), keys=("version",))
    write(install.agent / "sol-pi.json", '{"version": 1, "actionFusion": true}')


@case(changes.WrapInList)
def value_put_in_a_list(install):
    install.settings(packages=str(install.solpi))
    yield changes.WrapInList(file=settings(install), keys=("packages",))
    listed = json.dumps([str(install.solpi)])
    write(install.agent / "settings.json", f'{{\n  "packages": {listed}\n}}')


@case(changes.ConvertSetting)
def setting_converted(install):
    install.settings(defaultTools="read, edit")
    yield changes.ConvertSetting(file=settings(install), keys=("defaultTools",), to="a list")
    install.settings(defaultTools=["read", "edit"])


@case(changes.Unnest)
def object_unnested(install):
    write(install.agent / "sol-pi.json", '{"version": 1, "fusion": {"on": true}}')
    names = (("on", "actionFusion"),)
    yield changes.Unnest(file=config(install), key="fusion", names=names, required="on")
    write(install.agent / "sol-pi.json", '{"version": 1, "actionFusion": true}')


@case(changes.MendSyntax)
def syntax_mended(install):
    sound = json.dumps(SOUND_CONFIG, indent=2)
    write(install.agent / "sol-pi.json", "\ufeff" + sound.replace("\n}", ", // mine\n}"))
    yield changes.MendSyntax(file=config(install))
    write(install.agent / "sol-pi.json", sound)


@case(changes.WriteFile)
def project_config_written(install):
    file = install.project / ".pi/sol-pi.json"
    yield changes.WriteFile(file=str(file), text='{"version": 1}')
    write(file, '{"version": 1}')


@case(changes.CopyFile)
def config_copied(install):
    source = write(install.root / "other.json", {"version": 1, "observationPack": True})
    yield changes.CopyFile(file=config(install), source=str(source))
    shutil.copy(source, config(install))


@case(changes.DisableExtension)
def loose_file_turned_off(install):
    install.loose("rival.ts", tool("edit"))
    yield changes.DisableExtension(file=settings(install), entry="extensions/rival.ts")
    install.settings(extensions=["!rival.ts"])


@case(changes.DisableExtension)
def file_of_a_package_turned_off(install):
    rival = with_rival(install)
    yield changes.DisableExtension(file=settings(install), package=rival, entry="main.ts")
    install.settings(packages=[str(install.solpi), {"source": rival, "extensions": ["-main.ts"]}])


@case(changes.ExcludeResource)
def skill_left_out(install):
    skill = str(write(install.agent / "skills/draw/SKILL.md", "No front matter."))
    yield changes.ExcludeResource(file=settings(install), key="skills", path=skill)
    install.settings(skills=[f"-{skill}"])


@case(changes.SetSource)
def package_listed_by_another_path(install):
    rival, other = with_rival(install), str(install.package("other", ""))
    yield changes.SetSource(file=settings(install), package=rival, source=other)
    install.settings(packages=[str(install.solpi), other])


@case(changes.Unfilter)
def filter_deleted(install):
    install.settings(packages=[{"source": str(install.solpi), "extensions": []}])
    yield changes.Unfilter(file=settings(install), package=str(install.solpi))
    install.settings(packages=[str(install.solpi)])


@case(changes.MovePackage)
def package_moved(install):
    rival = with_rival(install)
    yield changes.MovePackage(file=settings(install), package=rival, before=str(install.solpi))
    install.settings(packages=[rival, str(install.solpi)])


@case(changes.RemovePackage)
def package_removed_that_is_listed_twice(install):
    rival = with_rival(install)
    install.settings(packages=["../../src/rival", str(install.solpi), rival])
    yield changes.RemovePackage(file=settings(install), package="../../src/rival")
    run_pi(install, "remove", rival)


@case(changes.InstallCheckout)
def checkout_installed(install):
    folder = write(install.home / "new/index.ts", extension(tool("todo"))).parent
    yield changes.InstallCheckout(file=settings(install), folder=str(folder))
    run_pi(install, "install", folder)


@case(changes.InstallCheckout)
def checkout_installed_in_the_project(install):
    install.trust_project()
    file = write(install.project / ".pi/settings.json", {"packages": ["../../absent"]})
    folder = install.package("rival", tool("edit"))
    yield changes.InstallCheckout(file=str(file), folder=str(folder))
    run_pi(install, "install", folder, "-l")


@case(changes.SetFlags)
def flags_set(install):
    yield changes.SetFlags(add=("--tools", "read,edit"))
    return {"pi_flags": ("--tools", "read,edit")}


@case(changes.UsePi)
def another_pi(install):
    path = str(Install(install.root / "other", NEWEST_PI).modules / ".bin/pi")
    yield changes.UsePi(path=path)
    return {"pi": path}


# Each reaches the stage in a way of its own. For the others, only scripts/test-full starts Pi.
USUALLY_STAGED = (
    "key_set",
    "key_set_in_an_extensions_own_new_file",
    "file_of_a_package_turned_off",
    "skill_left_out",
    "checkout_installed_in_the_project",
    "flags_set",
)
RUNS = [(name, True) for name in CASES if name not in USUALLY_STAGED]
RUNS += [(name, False) if name in USUALLY_STAGED else full(name, False) for name in CASES]


def comparable(facts, is_static):
    """All that the files say, and what Pi loaded and sent. Measured times are left out."""
    parts = ("toolchain", "locations", "flags", "settings", "trust", "inventory", "copies")
    from_files, probe = facts.model_dump(include={*parts, "configs"}), facts.probe
    if is_static:
        return from_files
    assert probe.outcome == "answered"
    return from_files | {
        "tools": [(seen.name, seen.owner, seen.sent, seen.sent_then_run) for seen in probe.tools],
        "loaded": [(loaded.path, loaded.tools, loaded.hooks) for loaded in probe.extensions],
        "errors": [error.message for error in probe.errors],
        "unused": facts.losses.unused,
    }


def test_no_kind_of_change_is_left_out():
    assert {kind for kind, _ in CASES.values()} == set(get_args(get_args(changes.Change)[0]))


@pytest.mark.parametrize(("name", "is_static"), RUNS)
@pytest.mark.sampled(2)
def test_a_tried_change_gives_the_facts_of_the_real_one(one_install, name, is_static):
    steps = CASES[name][1](one_install)
    change = next(steps)
    target = Target(project=str(one_install.project), trials=False, static=is_static)
    copied = [change.source] if isinstance(change, changes.CopyFile) else []
    with one_install.in_process():
        setup = with_originals(read(target, also=copied), [change])
        tried = examine(apply(setup, [change]))
        with pytest.raises(StopIteration) as made:
            next(steps)
        real = examine(read(replace(target, **made.value.value or {})))
    if copied:
        # Findings point to the file that the user named.
        assert tried.configs.user.path == change.source
        user = tried.configs.user.but(path=change.file)
        tried = tried.but(configs=tried.configs.but(user=user))
    assert comparable(tried, is_static) == comparable(real, is_static)


@pytest.mark.parametrize("text", ["{", "[]", "null", '{"packages": 3}', "[" * 500])
def test_a_file_that_cannot_take_a_change_says_so(one_install, text):
    write(one_install.agent / "settings.json", text)
    setup = read(Target(project=str(one_install.project), agent_dir=str(one_install.agent)))
    with pytest.raises(ChangeError, match=r"settings\.json"):
        apply(setup, [changes.MovePackage(file=settings(one_install), package="a", before="b")])
