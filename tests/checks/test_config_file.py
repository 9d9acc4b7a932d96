import json
import socket
import subprocess

import pytest

from solpi_doctor.checks.config.config_file import check_config_file
from solpi_doctor.pi.actions import CommandTarget
from solpi_doctor.solpi.config.file import effective_config, read_config
from solpi_doctor.solpi.config.forks import UPSTREAM, Dialect
from solpi_doctor.system.errors import UsageError

FORK = Dialect(
    name="a/fork", extra_keys=("turbo",), key_types={"turbo": "boolean"}, extra_ratios=("auto",)
)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "it's sol-pi.json"


@pytest.fixture
def check(path):
    def check(text, dialect=UPSTREAM, schema=None):
        path.write_text(text)
        if schema is not None:
            path.with_name("schema").write_text(json.dumps(schema))
        file = read_config(path, None if schema is None else path.with_name("schema"))
        return check_config_file(file, dialect)

    return check


def test_every_fault_at_once_each_at_its_place(check):
    findings = check(
        '\ufeff{\n\t// on\n\t"actionFusoin": true,\n\t"observationPack": "true",'
        '\n\t"version": 3,\n}'
    )
    assert [(each.code, each.location.line, each.location.column) for each in findings] == [
        ("CONFIG_INVALID_JSON", 1, 1),
        ("CONFIG_INVALID_JSON", 2, 2),
        ("CONFIG_UNKNOWN_KEY", 3, 2),
        ("CONFIG_INVALID_VALUE", 4, 21),
        ("CONFIG_VERSION_UNSUPPORTED", 5, 13),
        ("CONFIG_INVALID_JSON", 5, 14),
    ]


def test_the_excerpt_of_a_long_line_holds_the_place(check):
    (finding,) = check(
        f'{{"version": 1, "cacheWriteReadRatio": 1.{"0" * 900}, "typo": 1{" " * 99}}}'
    )
    location = finding.location
    assert len(location.excerpt) < 70
    assert location.excerpt[location.excerpt_column - 1 :].startswith('"typo"')


@pytest.mark.parametrize(
    ("member", "expected"),
    [
        ('"ActionFusion": true', 'Rename it to "actionFusion".'),
        ('"online_compaction": {}', '"onlineContextCompact", which is true or false'),
        ('"actionFusion": true, "actionfusion": true', "line 1 already sets"),
        ('"actionFusionShell": "bash"', "KudoLayton/SoL-Pi"),
        ('"$schema": "x"', "editor"),
        ('"cacheWriteReadRatio": "auto"', "yuhaoxin/SoL-Pi"),
        ('"cacheWriteReadRatio": "12.5"', '\n  "cacheWriteReadRatio": 12.5'),
        ('"actionFusion": "no"', '\n  "actionFusion": false'),
        ('"actionFusion": 1', '\n  "actionFusion": true'),
        ('"actionFusion": true, "actionFusion": false', "replaces the one on line 1"),
    ],
)
def test_the_advice_fits_the_fault(check, member, expected):
    (finding,) = check(f'{{"version": 1, {member}}}')
    assert expected in finding.message + finding.fix


def test_the_backup_command_for_version_2_overwrites_nothing(check, path):
    (finding,) = check('{"version": 2}')
    (command,) = (
        line for line in finding.rendered(CommandTarget()).fix.split("\n") if line.startswith("  ")
    )
    subprocess.run(command, shell=True, check=True)
    path.write_text("changed")
    subprocess.run(command, shell=True, check=False)
    assert path.with_name(f"{path.name}.v2.backup").read_text() == '{"version": 2}'


def test_a_fork_accepts_its_own_keys_and_values(check, path):
    (finding,) = check('{"version": 1, "turbo": true, "cacheWriteReadRatio": "auto"}', FORK)
    assert (finding.code, finding.severity) == ("CONFIG_FORK_KEY", "info")
    assert effective_config(read_config(path), FORK)["cacheWriteReadRatio"] == "auto"
    assert effective_config(read_config(path)) is None


def test_a_forks_key_of_the_wrong_type(check, path):
    (finding,) = check('{"version": 1, "turbo": "yes"}', FORK)
    assert finding.code == "CONFIG_INVALID_VALUE"
    assert effective_config(read_config(path), FORK) is None


def test_a_schema_alone_decides(check, path):
    schema = {
        "required": ["version", "name"],
        "additionalProperties": False,
        "properties": {"version": {"const": 2}, "name": {}, "deep": {"items": {"type": "string"}}},
    }
    assert check('{"version": 2, "name": 0}', schema=schema) == []
    assert effective_config(read_config(path, path.with_name("schema")))["version"] == 2
    findings = check('{"version": 1, "deep": ["a", 3], "extra": 0}', schema=schema)
    assert [(each.code, each.subject, each.location.column) for each in findings] == [
        ("CONFIG_INVALID_VALUE", "name", 1),
        ("CONFIG_VERSION_UNSUPPORTED", "version", 13),
        ("CONFIG_INVALID_VALUE", "deep.1", 30),
        ("CONFIG_UNKNOWN_KEY", "extra", 34),
    ]


@pytest.mark.parametrize(
    "schema",
    [{"type": "objct"}, {"$ref": "#"}, {"$ref": "#/no"}, {"$schema": []}, {"pattern": "("}, 3],
)
def test_a_bad_schema_is_wrong_usage(check, schema):
    with pytest.raises(UsageError, match="Cannot use the schema"):
        check("{}", schema=schema)


def test_a_remote_reference_is_not_fetched(check):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        with pytest.raises(UsageError, match="none is fetched"):
            check("{}", schema={"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema"})
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (None, "CONFIG_UNREADABLE"),
        ('{"version": 1,}', "CONFIG_INVALID_JSON"),
        ('{"version": 1, "\\ud800": 1}', "CONFIG_UNKNOWN_KEY"),
        ("{}", "CONFIG_VERSION_UNSUPPORTED"),
        ("[]", "CONFIG_INVALID_VALUE"),
        ('{"version": 1, "version": 1}', "CONFIG_DUPLICATE_KEY"),
        ("[" * 300 + "]" * 300, "INPUT_TOO_LARGE"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_each_code_through_the_command_line(doctor, path, text, code):
    if text:
        path.write_text(text)
    result = doctor.json("check-config", "--config", path, "--strict")
    assert (result.status, result.codes()) == (1, {code})


@pytest.mark.parametrize("text", ["{}", "{\n}", '{"actionFusion": true}', '{"typo": 1}'])
def test_the_fix_for_a_missing_version_leaves_json(check, text):
    (fix,) = (one.fix for one in check(text) if one.code == "CONFIG_VERSION_UNSUPPORTED")
    order, line = fix.split("\n")
    fixed = line if order == "Write:" else text.replace("{", "{" + line)
    assert json.loads(fixed) == {"version": 1} | json.loads(text)
