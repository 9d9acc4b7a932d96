from hypothesis import given
from hypothesis import strategies as st

from solpi_doctor.solpi.archive.measure import measure, measure_if_same
from solpi_doctor.solpi.observation import Observation
from solpi_doctor.system.nofollow import Folder
from tests.support.archive import OBJECT, sha256


@given(st.text("a\n\r\0é三😀\U0010ffff", min_size=1), st.integers(1, 200))
def test_comparing_with_the_logs_text_measures_as_hashing_does(tmp_path, text, times):
    data = text.encode() * times
    original, path = Observation(OBJECT, sha256(data), data), tmp_path / f"{OBJECT}.txt"
    with Folder.trusted(str(tmp_path)) as folder:
        path.write_bytes(data)
        assert measure_if_same(folder, original) == measure(folder, OBJECT)
        for damaged in (data[:-1], data[:-1] + b"?", data + b"\n"):
            path.write_bytes(damaged)
            assert measure_if_same(folder, original) is None
