"""Extensions that look alike are told apart, in ids and in edits."""

import json

import pytest

from solpi_doctor.checks.common.remedies import turn_off, uninstall
from solpi_doctor.checks.diagnosis import diagnose
from solpi_doctor.examine.compat_table import Start, column_of, report_of
from solpi_doctor.examine.examine import examine_files
from solpi_doctor.examine.install_files import read_install
from solpi_doctor.examine.reading import read
from solpi_doctor.install.changes import RemovePackage
from solpi_doctor.install.probe import ExtensionError, Handler
from solpi_doctor.pi.flags import without_flag
from solpi_doctor.pi.target import Target
from solpi_doctor.system.secrets import shown_source
from tests.support.facts import HOME, an_install, loose, packaged
from tests.support.install import write


def throwing(*extensions, messages=("boom",)):
    errors = [
        ExtensionError(handler=Handler(path=extension.path, event="session_start"), message=message)
        for extension, _ in extensions
        for message in messages
    ]
    return an_install(*extensions, probe={"errors": errors})


def test_two_files_of_one_package_that_throw_in_one_event_both_reach_compats_table():
    facts = throwing(packaged("kit", entry="a.ts"), packaged("kit", entry="b.ts"))
    column = column_of("0.85.1", [Start(facts, ())], None, None, facts.toolchain, is_fetched=False)
    report = report_of([column], None)
    (host,), findings = report.hosts, report.findings
    ids = [f"EXTENSION_RUNTIME_ERROR:session_start@kit/{file}.ts on 0.85.1" for file in "ab"]
    assert [finding.id for finding in findings] == list(host.finding_ids) == ids
    assert list(host.packages[0].finding_ids) == ids


def test_loose_files_of_one_name_have_an_id_each():
    users = extension, loaded = loose("notify.ts")
    path = f"{HOME}/project/.pi/extensions/notify.ts"
    projects = extension.but(path=path, real_path=path, scope="project"), loaded.but(path=path)
    findings = diagnose(throwing(projects, users))
    assert len({found.id for found in findings if found.code == "EXTENSION_RUNTIME_ERROR"}) == 2


def test_two_errors_of_one_handler_are_one_finding_that_tells_both():
    (finding,) = diagnose(throwing(loose("a.ts"), messages=("no key", "no host")))
    assert finding.message.endswith("no key")
    assert [said.endswith("no host") for said in finding.evidence] == [True]


@pytest.fixture
def facts_with(tmp_path):
    def facts(*packages):
        settings = write(tmp_path / "agent/settings.json", {"packages": packages})
        target = Target(project=str(tmp_path), agent_dir=str(settings.parent), static=True)
        return examine_files(read_install(read(target), an_install().toolchain))

    return facts


def packages_after(remedy):
    (change,) = remedy.changes
    with open(change.file) as settings:
        return json.loads(change.edited(settings.read()))["packages"]


def test_a_filters_snippet_is_the_entry_that_its_change_writes(tmp_path, facts_with):
    kit = tmp_path / "agent/npm/node_modules/kit"
    write(kit / "package.json", {"version": "1.0.0", "pi": {"extensions": ["a.ts"]}})
    entry = {"source": "npm:kit", "skills": [], "prompts": []}
    file = write(kit / "a.ts", "")
    remedy = turn_off(facts_with(entry), str(file))
    written = packages_after(remedy)
    assert written == [entry | {"extensions": ["-a.ts"]}] == list(map(json.loads, remedy.snippet))


def test_a_corrected_paths_snippet_is_the_entry_that_its_change_writes(tmp_path, facts_with):
    write(tmp_path / "src/kit/package.json", {"name": "kit", "pi": {"extensions": ["lib/a.ts"]}})
    write(tmp_path / "src/kit/lib/a.ts", "export default () => {};")
    facts = facts_with({"source": str(tmp_path / "src"), "skills": []}, "npm:other")
    (finding,) = (found for found in diagnose(facts) if found.code == "PACKAGE_PATH_WRONG")
    (remedy,) = finding.remedies
    entry = {"source": str(tmp_path / "src/kit"), "skills": []}
    assert packages_after(remedy) == [entry, "npm:other"]
    assert list(map(json.loads, remedy.snippet)) == [entry]


def test_of_two_downloads_from_one_host_the_right_one_is_edited(tmp_path, facts_with):
    first, second = (f"https://host.invalid/team/{name}.tgz" for name in "ab")
    for name in "ab":
        folder = tmp_path / f"agent/git/host.invalid/team/{name}.tgz"
        write(folder / "package.json", {"pi": {"extensions": ["main.ts"]}})
        file = str(write(folder / "main.ts", ""))
    facts = facts_with(first, second)
    assert not any(".tgz" in package.source for package in facts.inventory.packages)
    untouched, filtered = packages_after(turn_off(facts, file))
    assert (untouched, filtered["source"]) == (first, second)
    assert packages_after(*uninstall(facts, file)) == [first]


@pytest.mark.parametrize("form", ["https://host/{}.tgz", "git:me:pw@host.dev/team/{}.tgz@v1"])
def test_a_hidden_source_names_one_entry_and_one_flag(form):
    first, second = map(form.format, "ab")
    removal = RemovePackage(file="/settings.json", package=shown_source(second))
    assert json.loads(removal.edited(json.dumps({"packages": [first, second]}))) == {
        "packages": [first]
    }
    assert without_flag(["-e", first, "-e", second], "-e", shown_source(second)) == ["-e", first]


@pytest.mark.parametrize(
    "form", ["https://me:{}@host.dev/a.tgz", "https://me:{}@host.dev", "https://host/a.tgz?pw={}"]
)
def test_a_shown_source_does_not_depend_on_the_password(form):
    assert shown_source(form.format("hunter2")) == shown_source(form.format("letmein"))


def test_an_edit_that_could_mean_either_of_two_packages_is_refused():
    sources = [f"https://host/get?id={number}" for number in (1, 2)]
    removal = RemovePackage(file="/settings.json", package=shown_source(sources[1]))
    with pytest.raises(LookupError, match="several"):
        removal.edited(json.dumps({"packages": sources}))
