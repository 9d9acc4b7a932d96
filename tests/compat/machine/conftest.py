import pytest
from pydantic import TypeAdapter

from solpi_doctor.install.changes import Change
from tests.support.install import NEWEST_PI, Install, write
from tests.support.loopback_model import loopback_model, use_model


@pytest.fixture
def model():
    with loopback_model() as model:
        yield model


@pytest.fixture
def sound(one_install, model):
    use_model(one_install, model)
    return one_install


@pytest.fixture
def newest(tmp_path, model):
    install = Install(tmp_path, NEWEST_PI)
    install.config(actionFusion=False)
    use_model(install, model)
    return install


@pytest.fixture
def cure(tmp_path):
    """Makes the edits of a finding's first remedy that has any."""

    def edit_files(finding):
        changes = next(remedy["changes"] for remedy in finding["remedies"] if remedy["changes"])
        for change in TypeAdapter(list[Change]).validate_python(changes):
            path = tmp_path / change.file
            write(path, change.edited(path.read_text()))

    return edit_files
