import tarfile
from pathlib import Path

import pytest

RUNS = Path(__file__).parents[2] / "fixtures" / "savings" / "runs.tar.xz"


@pytest.fixture(scope="session")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    with tarfile.open(RUNS) as archive:
        archive.extractall(folder, filter="data")
    return folder
