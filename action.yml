name: solpi-doctor
description: Check a Pi install, an extension or a sol-pi.json, and annotate the findings.

inputs:
  command:
    description: The command to run, such as doctor, check-config, preflight, selftest or compat. By default it is compat with `pis`, preflight with `candidate` alone, and otherwise doctor.
    default: ""
  candidate:
    description: The package to try. A folder, a tarball or npm:NAME[@VERSION].
    default: ""
  pis:
    description: The Pis to try it on, with spaces between, such as "0.85.1 latest".
    default: ""
  ships-by:
    description: Which of a folder's files users get. npm, git or folder. By default its manifest tells.
    default: ""
  args:
    description: Its arguments, quoted as in a shell. Nothing in them is expanded or run. doctor and selftest get --with-solpi, unless these hold --without-solpi.
    default: ""
  format:
    description: github, junit, markdown, json or text.
    default: github
  output:
    description: A file that receives the report as well as the log.
    default: ""
  working-directory:
    description: The project's folder.
    default: .
  python:
    description: The Python to install with, 3.11 or later.
    default: python3

outputs:
  exit-status:
    description: 0 for no error finding, 1 for one, 2 for wrong usage, 3 if the doctor failed.
    value: ${{ steps.run.outputs.exit-status }}

runs:
  using: composite
  steps:
    - name: Install solpi-doctor
      shell: bash
      env:
        DOCTOR_PYTHON: ${{ inputs.python }}
      run: |
        venv="$RUNNER_TEMP/solpi-doctor"
        if [ ! -x "$venv/bin/solpi-doctor" ]; then
          "$DOCTOR_PYTHON" -I -m venv "$venv"
          "$venv/bin/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
        fi

    - name: Run solpi-doctor
      id: run
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        DOCTOR_COMMAND: ${{ inputs.command }}
        DOCTOR_CANDIDATE: ${{ inputs.candidate }}
        DOCTOR_PIS: ${{ inputs.pis }}
        DOCTOR_SHIPS_BY: ${{ inputs.ships-by }}
        DOCTOR_ARGS: ${{ inputs.args }}
        DOCTOR_FORMAT: ${{ inputs.format }}
        DOCTOR_OUTPUT: ${{ inputs.output }}
      run: |
        bin="$RUNNER_TEMP/solpi-doctor/bin"
        split='import os, shlex, sys; os.execv(sys.argv[1], sys.argv[1:] + shlex.split(os.environ["DOCTOR_ARGS"]))'
        usual=doctor
        [ -z "$DOCTOR_CANDIDATE" ] || usual=preflight
        [ -z "$DOCTOR_PIS" ] || usual=compat
        command=${DOCTOR_COMMAND:-$usual}
        read -ra given <<< "${DOCTOR_PIS//$'\n'/ }"
        case "$command" in
          doctor | selftest) [[ $DOCTOR_ARGS == *--without-solpi* ]] || given+=(--with-solpi) ;;
        esac
        if [ -n "$DOCTOR_CANDIDATE" ]; then
          [ "$command" = preflight ] || given+=(--candidate)
          given+=("$DOCTOR_CANDIDATE")
        fi
        [ -z "$DOCTOR_SHIPS_BY" ] || given+=(--ships-by "$DOCTOR_SHIPS_BY")
        status=0
        "$bin/python" -I -c "$split" "$bin/solpi-doctor" "$command" "${given[@]}" --format "$DOCTOR_FORMAT" |
          tee -- "${DOCTOR_OUTPUT:-/dev/null}" || status=$?
        echo "exit-status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
