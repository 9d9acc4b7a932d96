import json

import pytest

from solpi_doctor.pi.executables import PiExecutable
from solpi_doctor.pi.shipped_schemas import schema_violations


def pi_with(folder, **properties):
    (folder / "schemas").mkdir()
    (folder / "schemas" / "settings.schema.json").write_text(json.dumps({"properties": properties}))
    return PiExecutable(path="pi", kind="node", package_dir=str(folder))


def test_a_misfit_is_named_by_its_keys(tmp_path):
    pi = pi_with(tmp_path, theme={"type": "string"})
    assert list(schema_violations(pi, "settings", {"theme": 1})) == [("theme",)]


@pytest.mark.parametrize("rule", [{"$ref": "theme.schema.json"}, {"pattern": r"^\p{L}+$"}])
def test_a_rule_that_cannot_be_applied_ends_the_search(tmp_path, rule):
    pi = pi_with(tmp_path, quiet={"type": "boolean"}, theme=rule)
    assert list(schema_violations(pi, "settings", {"quiet": 1, "theme": "dark"})) == [("quiet",)]
