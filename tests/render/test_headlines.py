import pytest

from solpi_doctor.commands.check_config import check_config
from solpi_doctor.commands.doctor import doctor_report
from solpi_doctor.install.probe import Probe
from solpi_doctor.pi.target import Target
from solpi_doctor.render.formats import Format
from solpi_doctor.render.views import check_config as config_view
from solpi_doctor.render.views import doctor as doctor_view
from tests.support.drawing import render
from tests.support.facts import an_install


def without_pi(node="22.19.0"):
    facts = an_install()
    toolchain = facts.toolchain.but(pi=None, node=facts.toolchain.node.but(version=node))
    return facts.but(toolchain=toolchain, probe=Probe(outcome="not-run", why="there is no Pi"))


def test_no_pi_has_no_extensions_to_count():
    assert (
        doctor_view.view(doctor_report(without_pi().but(with_solpi=False))).headline
        == "Pi was not found"
    )


@pytest.mark.parametrize(
    ("node", "step", "code"),
    [("22.19.0", "install Pi.", "PI_NOT_FOUND"), ("20.19.0", "install Node", "NODE_TOO_OLD")],
)
def test_next_and_more_are_about_the_same_cause(node, step, code):
    text = render(doctor_report(without_pi(node)), Format.TEXT)
    assert f"Next: {step}" in text
    assert text.endswith(f"More: solpi-doctor explain {code}\n")


@pytest.mark.parametrize(
    ("config", "headline"),
    [
        ('{"version": 1}', "The config does not meet the schema"),
        ('{"version": 1,}', "The config is rejected, so every mechanism is off"),
    ],
)
def test_a_schemas_refusal_is_not_solpis(tmp_path, config, headline):
    (tmp_path / "config").write_text(config)
    (tmp_path / "schema").write_text('{"type": "object", "required": ["x"]}')
    report = check_config(Target(), str(tmp_path / "config"), schema=str(tmp_path / "schema"))
    assert config_view.view(report).headline == headline
