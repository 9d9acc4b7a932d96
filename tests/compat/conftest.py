import pytest

from tests.support.install import SOUND_PI, Install, on_pis


@pytest.fixture(params=on_pis(SOUND_PI))
def install(request, tmp_path):
    """A sound install: on the cheapest Pi, and in scripts/test-full on each of the others."""
    return Install(tmp_path, request.param)


@pytest.fixture
def one_install(tmp_path):
    """For what does not depend on Pi's version."""
    return Install(tmp_path, SOUND_PI)
