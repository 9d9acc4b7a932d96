name: Windows and macOS

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  SOLPI_LINUX_CODES: linux-codes

jobs:
  linux:
    name: The codes on Linux
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m pip install --editable ".[dev]"
      - run: python scripts/setup_pi.py
      - run: python -m pytest --numprocesses auto tests/windows
      - uses: actions/upload-artifact@v4
        with:
          name: linux-codes
          path: linux-codes

  other:
    name: The same codes on ${{ matrix.os }}
    needs: linux
    runs-on: ${{ matrix.os }}
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        os: [windows-2025, macos-15]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v4
        with:
          name: linux-codes
          path: linux-codes
      - run: python -m pip install --editable ".[dev]"
      - run: python scripts/setup_pi.py
      - run: python -m pytest --numprocesses auto tests/windows
