name: kubevet
description: Check Kubernetes manifests as the API server would, and annotate the lines at fault.
branding:
  icon: check-circle
  color: blue

inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  kubernetes-version:
    description: The Kubernetes release to judge by. By default the config's, or else the newest.
    default: ""
  sarif:
    description: A file to write a SARIF report to as well.
    default: ""
  args:
    description: More flags for `kubevet check`, separated by white space.
    default: ""

runs:
  using: composite
  steps:
    - name: Identify the source
      id: source
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        hash=$(find Cargo.toml Cargo.lock build.rs rules src -type f | LC_ALL=C sort | xargs cat | git hash-object --stdin)
        echo "hash=$hash" >> "$GITHUB_OUTPUT"

    - name: Restore kubevet
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/kubevet
        key: kubevet-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.hash }}

    - name: Build kubevet
      if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ github.action_path }}
      run: cargo install --locked --path . --root "$RUNNER_TEMP/kubevet" --target-dir "$RUNNER_TEMP/kubevet-build"

    # Saved before the check, since a job that fails saves no cache at its end.
    - name: Save kubevet
      if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/kubevet
        key: ${{ steps.cache.outputs.cache-primary-key }}

    # The inputs arrive as variables, so none of them is read as shell code.
    # `--format github` also appends the findings that get no annotation to $GITHUB_STEP_SUMMARY.
    - name: Check
      shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        VERSION: ${{ inputs.kubernetes-version }}
        SARIF: ${{ inputs.sarif }}
        ARGS: ${{ inputs.args }}
      run: |
        echo "$RUNNER_TEMP/kubevet/bin" >> "$GITHUB_PATH"
        read -r -d '' -a flags <<< "$ARGS" || true
        IFS=$'\n' read -r -d '' -a paths <<< "$PATHS" || true
        "$RUNNER_TEMP/kubevet/bin/kubevet" check --format github \
          ${VERSION:+"--kubernetes-version=$VERSION"} ${SARIF:+"--output=sarif=$SARIF"} "${flags[@]}" -- "${paths[@]}"
