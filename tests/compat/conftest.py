import pytest

from tests.support.install import PI_VERSIONS, SOUND_PI, Install


@pytest.fixture(params=PI_VERSIONS)
def install(request, tmp_path):
    """A sound install on each Pi."""
    return Install(tmp_path, request.param)


@pytest.fixture
def one_install(tmp_path):
    """For what does not depend on Pi's version."""
    return Install(tmp_path, SOUND_PI)
