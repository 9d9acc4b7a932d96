import json
import os
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from jsonschema import validate

from scripts.generate import RELEASED_NAMES
from solpi_doctor.bundle import thinning
from solpi_doctor.bundle.facts import BundleFacts
from solpi_doctor.bundle.reading import read_bundle
from solpi_doctor.commands import bundle as bundle_command
from solpi_doctor.commands import from_bundle
from solpi_doctor.commands.compare import compare_bundles
from solpi_doctor.commands.many_bundles import many_bundles
from solpi_doctor.pi.target import Target
from solpi_doctor.render import formats
from solpi_doctor.render.formats import Format
from solpi_doctor.render.view import shown
from solpi_doctor.render.views.many_bundles import view as many_view
from solpi_doctor.system.errors import UsageError
from solpi_doctor.system.schemas import load_schema
from tests.support.bundles import FORMAT_1
from tests.support.cli import Doctor
from tests.support.drawing import render
from tests.support.paths import CAPTURED_PROJECT, CAPTURES
from tests.support.session_logs import Log

SCHEMA = load_schema("bundle.v2")
COMMANDS = ("doctor", "status", "explain", "evidence", "graph")
HOSTILE = '[red]\x1b[2J\x00\ud83d\n::error::x `<b>` | "]; click'


@pytest.mark.parametrize(
    ("command", "errors"),
    [
        ("doctor", {"FUSION_TOOL_SHADOWED"}),
        ("graph", {"FUSION_TOOL_SHADOWED"}),
        ("status", {"FUSION_TOOL_SHADOWED", "HASH_MISMATCH"}),
        ("explain", {"FUSION_TOOL_SHADOWED", "HASH_MISMATCH"}),
        ("evidence", {"HASH_MISMATCH"}),
    ],
)
def test_a_bundle_of_format_1_opens(doctor, command, errors):
    assert doctor.json(command, "--from", FORMAT_1).codes("error") >= errors


def test_a_bundle_holds_only_what_its_schema_names(tmp_path):
    def fields(schema):
        return {
            RELEASED_NAMES.get(name, name): set(model["properties"])
            for name, model in schema["$defs"].items()
            if "properties" in model
        }

    assert fields(BundleFacts.model_json_schema(mode="serialization")) == fields(SCHEMA)
    stored = json.loads(FORMAT_1.read_text())
    stored["install"]["probe"]["tools"][0]["description"] = "not for support"
    assert "not for support" not in BundleFacts.model_validate(stored).model_dump_json()


@pytest.mark.parametrize("scenario", ["damaged-objects", "action-fusion", "occ-compaction-fails"])
def test_a_bundle_gives_the_answers_of_the_machine_that_made_it(doctor, tmp_path, scenario):
    shutil.copytree(CAPTURES / "1.10.0" / scenario / "agent", doctor.agent, dirs_exist_ok=True)
    where, bundle = ("--project", CAPTURED_PROJECT), tmp_path / "bundle.json"
    made = doctor.json("bundle", "--out", bundle, *where)
    assert (made.status, made.report["bytes"]) == (1, bundle.stat().st_size)
    assert bundle.stat().st_mode & 0o777 == 0o600
    validate(json.loads(bundle.read_text()), SCHEMA)
    support = Doctor(tmp_path / "support")
    for command, key in (("status", "mechanisms"), ("evidence", "total")):
        here, there = doctor.json(command, *where), support.json(command, "--from", bundle)
        assert there.report[key] == here.report[key]
        assert there.codes() == here.codes()


def test_bundle_counts_the_objects_that_it_does_not_list(doctor, tmp_path, monkeypatch):
    monkeypatch.setattr(thinning, "MOST_ALIKE", 1)
    recording = CAPTURES / "1.10.0" / "observation-pack" / "agent"
    shutil.copytree(recording, doctor.agent, dirs_exist_ok=True)
    target = Target(project=CAPTURED_PROJECT, agent_dir=str(doctor.agent), static=True)
    archive = read_bundle(bundle_command.bundle(target, str(tmp_path / "b.json")).path).archive
    whole = doctor.json("evidence", "--project", CAPTURED_PROJECT).report["total"]
    assert len(archive.objects) < archive.total == whole


@pytest.mark.parametrize(("below", "folder"), [(".", "--~--"), ("work/app", "--~-work-app--")])
def test_a_session_folder_does_not_spell_the_home(doctor, tmp_path, below, folder):
    project, bundle = doctor.home / below, tmp_path / "bundle.json"
    project.mkdir(parents=True, exist_ok=True)
    log = Log.of_project(doctor, project=project)
    doctor.json("bundle", "--out", bundle, "--project", project)
    assert f"~/.pi/agent/sessions/{folder}/{log.path.name}" in bundle.read_text()
    assert log.path.parent.name not in bundle.read_text()


def test_bundle_never_overwrites(doctor, tmp_path):
    (tmp_path / "file").write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path / "absent")
    for name in ("file", "link", "no-folder/bundle.json"):
        assert doctor.json("bundle", "--out", tmp_path / name).status == 2
    assert (tmp_path / "file").read_text() == "mine"
    assert not (tmp_path / "absent").exists()


@pytest.mark.parametrize(
    ("change", "refusal"),
    [
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: text.replace('"format_version": 1', '"format_version": 99'), "Upgrade"),
        (lambda text: '{"version": 1}', "not a solpi-doctor bundle"),
        (lambda text: "[" * 400_000, "limit"),
        (lambda text: text.replace('"answered"', '"other"', 1), "damaged at install.probe.outcome"),
    ],
)
def test_a_file_that_cannot_serve_is_refused(doctor, tmp_path, change, refusal):
    (tmp_path / "file").write_text(change(FORMAT_1.read_text()))
    result = doctor.json("doctor", "--from", tmp_path / "file")
    assert result.status == 2
    assert refusal in result.report["error"]["message"]


def test_a_mailed_bundle_opens(doctor, tmp_path):
    (tmp_path / "file").write_bytes(b"\xef\xbb\xbf" + FORMAT_1.read_bytes().replace(b"\n", b"\r\n"))
    assert doctor.json("status", "--from", tmp_path / "file").report == (
        doctor.json("status", "--from", FORMAT_1).report
    )


def test_options_about_this_machine_do_not_go_with_a_bundle(doctor):
    assert doctor.json("doctor", "--from", FORMAT_1, "--", "--no-session").status == 2
    assert doctor.json("evidence", "--from", FORMAT_1, "--export", "out").status == 2


def test_no_path_in_a_bundle_is_opened(tmp_path, monkeypatch):
    (tmp_path / "file").write_text(FORMAT_1.read_text().replace('"~', '"/planted'))
    asked = []
    for name in ("open", "stat", "lstat", "scandir", "listdir", "readlink", "access"):
        real = getattr(os, name)
        spy = lambda *a, _real=real, **k: asked.append(a) or _real(*a, **k)  # noqa: E731
        monkeypatch.setattr(os, name, spy)
    for command in COMMANDS:
        render(getattr(from_bundle, command)(str(tmp_path / "file")), Format.TEXT)
    assert str(tmp_path / "file") in str(asked)
    assert "/planted" not in str(asked)


def places(value, path=()):
    items = value.items() if isinstance(value, dict) else enumerate(value)
    for key, item in items:
        yield (*path, key)
        if isinstance(item, dict | list):
            yield from places(item, (*path, key))


def edited(path, data):
    document = json.loads(FORMAT_1.read_text())
    *route, last = data.draw(st.sampled_from(list(places(document))))
    holder = document
    for key in route:
        holder = holder[key]
    holder[last] = data.draw(st.sampled_from([HOSTILE, "", None, [], {}, -1, 10**30, True, "ask"]))
    path.write_text(json.dumps(document))
    return str(path)


@pytest.mark.faults
@given(st.data())
def test_an_edited_bundle_is_refused_or_drawn_as_text(tmp_path, data):
    path = edited(tmp_path / "file", data)
    for command in COMMANDS:
        try:
            report = getattr(from_bundle, command)(path)
        except UsageError:
            continue
        for kind in Format if command == "graph" else set(Format) - {Format.MERMAID}:
            text = render(report, kind)
            assert not re.search("[\x00\x1b\ud83d]", text)
            assert not re.search(r"(?m)^\s*::error::x", text)


@pytest.mark.faults
@given(st.data())
def test_an_edited_bundle_is_compared_and_grouped_as_text(tmp_path, data):
    path = edited(tmp_path / "file", data)
    try:
        comparison = compare_bundles(*data.draw(st.permutations([path, str(FORMAT_1)])))
    except UsageError:
        comparison = compare_bundles(str(FORMAT_1), str(FORMAT_1))
    grouped = many_bundles([path, str(FORMAT_1)])
    assert "FUSION_TOOL_SHADOWED" in {cause.code for cause in grouped.causes}
    for kind in set(Format) - {Format.MERMAID}:
        text = render(comparison, kind) + formats.render(shown(grouped, many_view), kind)
        assert not re.search("[\x00\x1b\ud83d]", text)


def test_a_missing_folder_is_refused_before_pi_starts(tmp_path, monkeypatch):
    monkeypatch.setattr(bundle_command, "gather_bundle", lambda *_: pytest.fail("Pi would start"))
    with pytest.raises(UsageError, match="not a folder that you can write to"):
        bundle_command.bundle(Target(), str(tmp_path / "absent" / "bundle.json"))
