name: A stand-in for actions/cache/restore
description: Restores from the folder $TEST_CACHE.
inputs:
  key: {description: The entry.}
  path: {description: A folder.}
outputs:
  cache-hit:
    description: Whether the entry exists.
    value: ${{ steps.restore.outputs.hit }}
runs:
  using: composite
  steps:
    - id: restore
      shell: bash
      run: if [ -d "$TEST_CACHE/$KEY" ]; then cp -R "$TEST_CACHE/$KEY/." "$FOLDER" && echo hit=true >>"$GITHUB_OUTPUT"; fi
      env:
        KEY: ${{ inputs.key }}
        FOLDER: ${{ inputs.path }}
