# Sourced by the test scripts, in the repository's root. SET_UP holds options of setup_pi.py.

venv=.cache/venv
if ! cmp -s pyproject.toml "$venv/pyproject.toml"; then
  "${PYTHON:-python3}" -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check uv
  "$venv/bin/uv" pip install --quiet --python "$venv" --compile-bytecode --editable ".[dev]"
  cp pyproject.toml "$venv/"
fi
export PATH="$PWD/$venv/bin:$PATH"
# Each worker would compile every module and test again.
unset PYTHONDONTWRITEBYTECODE
python scripts/setup_pi.py ${SET_UP:-}

run_tests() {
  # One more than the cores, since some tests wait for Pi.
  pytest --numprocesses "$(($(getconf _NPROCESSORS_ONLN) + 1))" --dist worksteal "$@"
}
