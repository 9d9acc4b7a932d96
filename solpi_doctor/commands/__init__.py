"""The Python API: one function per command gathers facts, runs checks and returns a report."""
