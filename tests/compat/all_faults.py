"""Every seeded fault: those of faults.py, and of each faults_<subject>.py beside it."""

from importlib import import_module
from pathlib import Path

from tests.compat.faults import FAULTS

__all__ = ["FAULTS"]

for file in sorted(Path(__file__).parent.glob("faults_*.py")):
    import_module(f"tests.compat.{file.stem}")
