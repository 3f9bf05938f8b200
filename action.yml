name: retryvet
description: Gate Go code on retry and timeout faults, and show how many requests each entry point can send.
branding:
  icon: repeat
  color: orange

inputs:
  packages:
    description: The packages to check, with spaces between them.
    default: ./...
  flags:
    description: Further flags for the reports, with spaces between them. Prefer .retryvet.yml, which the map reads too.
    default: ""
  working-directory:
    description: The folder to run in.
    default: .
  sarif:
    description: Upload the reports to code scanning. It needs the permission security-events.
    default: "true"
  map:
    description: Put the retry map in the job's summary, and gate on stored-map and max-requests.
    default: "true"
  comment:
    description: Also keep the map in one comment on the pull request. It needs the permission pull-requests.
    default: "false"

runs:
  using: composite
  # Inputs reach a shell only as variables, so that none can run as code.
  steps:
    - uses: actions/cache/restore@v4
      id: cache
      with:
        path: ${{ runner.temp }}/retryvet/cache
        key: retryvet-${{ runner.os }}-${{ inputs.working-directory }}-${{ github.sha }}
        restore-keys: retryvet-${{ runner.os }}-${{ inputs.working-directory }}-

    - name: Build retryvet
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"

    - name: Run retryvet
      id: gate
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        INPUT_PACKAGES: ${{ inputs.packages }}
        INPUT_FLAGS: ${{ inputs.flags }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_MAP: ${{ inputs.map }}
      run: bash "$GITHUB_ACTION_PATH/action/gate.sh"

    # The rest also run when the gate fails. A token that may not post, as for a fork, does not fail it.
    - uses: actions/cache/save@v4
      if: ${{ !cancelled() && steps.gate.outcome != 'skipped' && steps.cache.outputs.cache-hit != 'true' }}
      with:
        path: ${{ runner.temp }}/retryvet/cache
        key: ${{ steps.cache.outputs.cache-primary-key }}

    - uses: github/codeql-action/upload-sarif@v4
      if: ${{ !cancelled() && steps.gate.outputs.sarif != '' }}
      continue-on-error: true
      with:
        sarif_file: ${{ steps.gate.outputs.sarif }}
        category: retryvet/${{ inputs.working-directory }}

    - name: Comment on the pull request
      if: ${{ !cancelled() && inputs.comment == 'true' && github.event.pull_request.number && steps.gate.outputs.map != '' }}
      continue-on-error: true
      shell: bash
      env:
        GH_TOKEN: ${{ github.token }}
        PULL_REQUEST: ${{ github.event.pull_request.number }}
        MAP: ${{ steps.gate.outputs.map }}
      run: bash "$GITHUB_ACTION_PATH/action/comment.sh"
