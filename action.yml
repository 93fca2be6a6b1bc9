name: optlens
description: Build a Rust, C or C++ project, check that its code stays optimized, and publish the findings
inputs:
  directory:
    description: The project's folder
    default: .
  build-arguments:
    description: Arguments for `optlens build`, one to a line
    default: ""
  check:
    description: Whether to run `optlens check`, which needs a baseline or an expectation
    default: "true"
  baseline:
    description: The baseline to check against, relative to the project's folder
    default: ""
  check-arguments:
    description: Further arguments for `optlens check`, one to a line
    default: ""
  upload-sarif:
    description: "Whether to send the findings to code scanning, which needs `security-events: write`"
    default: "false"
outputs:
  sarif:
    description: The path of the findings as SARIF
    value: ${{ steps.build.outputs.sarif }}
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v4
      with:
        node-version: 22
    - id: install
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci
        npm install --global --prefix "$RUNNER_TEMP/optlens" "./$(npm pack --silent --ignore-scripts | tail -1)"
        echo "$RUNNER_TEMP/optlens/bin" >> "$GITHUB_PATH"
    - id: build
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        ARGUMENTS: ${{ inputs.build-arguments }}
      run: |
        arguments=()
        while IFS= read -r line; do [[ -z $line ]] || arguments+=("$line"); done <<< "$ARGUMENTS"
        optlens build "${arguments[@]}"
        sarif=$(mktemp -d "$RUNNER_TEMP/optlens.XXXXXX")/optlens.sarif
        optlens findings --top 0 --format sarif > "$sarif"
        echo "sarif=$sarif" >> "$GITHUB_OUTPUT"
        optlens findings --top 10 --format markdown >> "$GITHUB_STEP_SUMMARY"
    - id: check
      if: inputs.check == 'true'
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        BASELINE: ${{ inputs.baseline }}
        ARGUMENTS: ${{ inputs.check-arguments }}
      run: |
        arguments=(${BASELINE:+--baseline "$BASELINE"})
        while IFS= read -r line; do [[ -z $line ]] || arguments+=("$line"); done <<< "$ARGUMENTS"
        optlens check "${arguments[@]}" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.build.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v3
      with:
        sarif_file: ${{ steps.build.outputs.sarif }}
        category: optlens
