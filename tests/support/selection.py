"""Leaving a case to scripts/test-full."""

import pytest


def full(*values):
    return pytest.param(*values, marks=pytest.mark.full)
