name: regate
description: Judge pull requests with Rego policies, then merge, hold or close them.
branding:
  icon: git-merge
  color: green

inputs:
  token:
    description: The token that regate acts with. Merges made with the default one start no workflows.
    default: ${{ github.token }}
  command:
    description: The command and its arguments, split at spaces, such as `sweep` or `doctor`.
    default: run
  reports:
    description: Report files or globs that describe the pull request's head, one a line.
  policy:
    description: Folders of Rego on the runner to use in place of the default branch's, one a line.
  config:
    description: A settings file on the runner to use in place of the default branch's.
  audit:
    description: Where to keep the records, a folder or `github:OWNER/REPO`. The branch `regate/audit` if empty.
  signing-key:
    description: The private key that signs the records.
  dry-run:
    description: Set to `true` to print the writes instead of making them.
  fail-on-hold:
    description: Set to `true` to fail the step when the verdict is hold or close.
  version:
    description: >-
      The release to download, such as `v1.2.3`, or `source` to build the action's own code.
      If empty, a release's tag after the `@` gives that release, and any other ref is built.
  checksum:
    description: The SHA-256 that the release's archive must have. The one in its `checksums.txt` if empty.
  download-url:
    description: A mirror that serves the releases as `URL/TAG/FILE`. The action's own repository if empty.

outputs:
  verdict:
    description: "`merge`, `hold` or `close`."
    value: ${{ steps.regate.outputs.verdict }}
  auto-merge:
    description: "`true` if regate is to merge the pull request itself."
    value: ${{ steps.regate.outputs.auto-merge }}
  decision:
    description: The decision with its findings, as JSON.
    value: ${{ steps.regate.outputs.decision }}

# Inputs reach the scripts only as variables, so that none can become code. Only
# the last two steps get the token.
runs:
  using: composite
  steps:
    - name: Download regate
      id: download
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/download.sh"
      env:
        # A composite action sees these two only from env.
        ACTION_REF: ${{ github.action_ref }}
        ACTION_REPOSITORY: ${{ github.action_repository }}
        WITH_VERSION: ${{ inputs.version }}
        WITH_CHECKSUM: ${{ inputs.checksum }}
        WITH_DOWNLOAD_URL: ${{ inputs.download-url }}

    - name: Restore an earlier build
      id: cache
      if: steps.download.outputs.build-key != ''
      continue-on-error: true
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.download.outputs.build-key }}
        path: ${{ steps.download.outputs.bin }}

    - name: Install Go
      if: steps.download.outputs.build-key != '' && steps.cache.outputs.cache-hit != 'true'
      # The runner's own Go may do.
      continue-on-error: true
      uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
      with:
        go-version: stable
        cache: false

    - name: Build regate
      id: build
      if: steps.download.outputs.build-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/build.sh"
      env:
        BUILD_NAME: ${{ steps.download.outputs.build-name }}

    - name: Keep the build
      if: steps.build.outcome == 'success'
      continue-on-error: true
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        key: ${{ steps.download.outputs.build-key }}
        path: ${{ steps.download.outputs.bin }}

    - name: Run regate
      id: regate
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/run.sh"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        WITH_COMMAND: ${{ inputs.command }}
        WITH_REPORT: ${{ inputs.reports }}
        WITH_POLICY: ${{ inputs.policy }}
        WITH_CONFIG: ${{ inputs.config }}
        WITH_AUDIT: ${{ inputs.audit }}
        WITH_SIGNING_KEY: ${{ inputs.signing-key }}
        WITH_DRY_RUN: ${{ inputs.dry-run }}
        WITH_FAIL_ON_HOLD: ${{ inputs.fail-on-hold }}
        WITH_CHECK_RUN_ID: ${{ job.check_run_id }}

    - name: Withdraw green statuses
      if: (failure() || cancelled()) && steps.regate.outputs.finished != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action/withdraw.sh"
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        WITH_COMMAND: ${{ inputs.command }}
        WITH_DRY_RUN: ${{ inputs.dry-run }}
