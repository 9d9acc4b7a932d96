import pytest

from solpi_doctor.system.processes import output_of
from tests.support.install import processes_under
from tests.support.programs import eventually


@pytest.mark.parametrize(
    ("script", "timeout", "printed"),
    [
        ("echo answer", 1e300, "answer\n"),
        ("sleep 600 & echo answer", 600, "answer\n"),
        ("echo answer; exit 1", 600, ""),
        ("trap '' PIPE; yes; sleep 600", 600, ""),
        ("echo answer; setsid sleep 600", 0.3, ""),
        ("exec >&-; sleep 600", 0.3, ""),
    ],
)
def test_a_program_gives_its_answer_or_nothing(tmp_path, script, timeout, printed):
    assert output_of(["/bin/sh", "-c", script], timeout, cwd=tmp_path) == printed
    assert eventually(lambda: not processes_under(tmp_path))


def test_a_program_that_cannot_start_gives_nothing(tmp_path):
    assert output_of([str(tmp_path)], 1) == ""
