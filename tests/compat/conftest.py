import pytest

from tests.support.install import SOUND_PI, Install, on_pis
from tests.support.selection import full


@pytest.fixture(params=on_pis(SOUND_PI))
def install(request, tmp_path):
    """A sound install: on the cheapest Pi, and in scripts/test-full on each of the others."""
    return Install(tmp_path, request.param)


@pytest.fixture
def one_install(tmp_path):
    """For what does not depend on Pi's version."""
    return Install(tmp_path, SOUND_PI)


@pytest.fixture(params=[False, full(True)], ids=["", "with Pi"])
def with_pi(request):
    """Whether real Pi also confirms the verdict. That half cannot change while Pi is pinned."""
    return request.param


@pytest.fixture
def bare(one_install):
    """Pi with SoL-Pi checked out, but neither installed nor configured."""
    one_install.settings(packages=[])
    (one_install.agent / "sol-pi.json").unlink()
    return one_install
