import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

from tests.support.cli import Doctor
from tests.support.install import Install
from tests.support.kernels import IS_HIDDEN, hide_sandbox

pytest_plugins = ["tests.support.every_code"]

_LONGEST = ("test_planted_secrets.py", "test_agents_install.py")

if IS_HIDDEN:
    hide_sandbox()

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", "40")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--without-pi", action="store_true", help="skip each test that needs Pi")


@pytest.fixture(autouse=True)
def _skip_if_it_needs_pi(request, monkeypatch):
    if request.config.option.without_pi:
        if request.node.get_closest_marker("live"):
            pytest.skip("Needs Pi")
        monkeypatch.setattr(Install, "__init__", lambda *_: pytest.skip("Needs Pi"))


def _leave_unsampled_cases_to_full(items):
    seen = Counter()
    for one in items:
        if (sampled := one.get_closest_marker("sampled")) and not one.get_closest_marker("full"):
            if seen[one.function] % sampled.args[0]:
                one.add_marker("full")
            seen[one.function] += 1


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    _leave_unsampled_cases_to_full(items)
    # The longest tests go first, so that no core waits for them at the end.
    items.sort(key=lambda one: one.path.name not in _LONGEST)
    if "full" not in config.option.markexpr:
        config.hook.pytest_deselected(
            items=[one for one in items if one.get_closest_marker("full")]
        )
        items[:] = [one for one in items if not one.get_closest_marker("full")]


@pytest.fixture
def doctor(tmp_path):
    """The real command line, in an empty home and project, with no Node or Pi on PATH."""
    return Doctor(tmp_path)
