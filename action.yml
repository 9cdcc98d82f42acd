name: kernel-lsp
description: Checks annotated compute kernels, and marks the findings in the pull request.
branding:
  icon: cpu
  color: blue

inputs:
  paths:
    description: Files and folders, one a line.
    default: .
  args:
    description: More arguments of `kernel-lsp check`, quoted as in a shell. Nothing in them is expanded.
    default: ""
  sarif-file:
    description: Where to write the findings as SARIF too, from the working directory. A run that could not check writes none.
    default: ""
  working-directory:
    description: Where the check runs.
    default: .

runs:
  using: composite
  steps:
    - uses: actions/setup-python@v6
      id: python
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install kernel-lsp
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -P -m venv "$RUNNER_TEMP/kernel-lsp"
        "$RUNNER_TEMP/kernel-lsp/bin/python" -P -m pip install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"
    - name: Check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs come as variables, so that none is ever read as code.
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        "$RUNNER_TEMP/kernel-lsp/bin/python" -P "$GITHUB_ACTION_PATH/scripts/github_action.py"
