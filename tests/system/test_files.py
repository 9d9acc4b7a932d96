import io
import tracemalloc

import pytest

from solpi_doctor.stage.journal import Journal
from solpi_doctor.system.files import read_small, read_up_to
from solpi_doctor.system.limits import MIB


@pytest.mark.parametrize("count", [0, 1, 65_536, 65_537, 200_000, 200_001, 300_000])
def test_as_much_is_read_as_was_asked_for(count):
    data = bytes(range(200)) * 1000
    stream = io.BytesIO(data)
    assert read_up_to(stream, count) == data[:count]
    assert stream.read() == data[count:]


@pytest.mark.parametrize(
    "read", [lambda path: read_small(path, 128 * MIB), lambda path: Journal(path).catch_up()]
)
def test_a_high_limit_costs_a_small_file_no_memory(tmp_path, read):
    path = tmp_path / "small"
    path.write_bytes(b'{"type": "note"}\n')
    tracemalloc.start()
    try:
        assert read(path)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < MIB
