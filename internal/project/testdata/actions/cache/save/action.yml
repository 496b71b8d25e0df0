name: A stand-in for actions/cache/save
description: Saves to the folder $TEST_CACHE.
inputs:
  key: {description: The entry.}
  path: {description: A folder.}
runs:
  using: composite
  steps:
    - shell: bash
      run: cp -R "$FOLDER" "$TEST_CACHE/$KEY"
      env:
        KEY: ${{ inputs.key }}
        FOLDER: ${{ inputs.path }}
