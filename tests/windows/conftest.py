import os

import pytest


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """With SOLPI_TEST_SHARE=1/3, every third test from the second on. See scripts/wine.py."""
    share, shares = map(int, os.environ.get("SOLPI_TEST_SHARE", "0/1").split("/"))
    items[:] = items[share::shares]
