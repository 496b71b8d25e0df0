name: A stand-in for actions/cache/save
description: Saves to the folder $TEST_CACHE, unless a comment or a fork's pull request started the run.
inputs:
  key: {description: The entry.}
  path: {description: A folder.}
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        if [ "$GITHUB_EVENT_NAME" = issue_comment ] || [ "$FORK" = true ]; then
          echo "cache write" denied >&2
          exit 1
        fi
        cp -R "$FOLDER" "$TEST_CACHE/$KEY"
      env:
        FORK: ${{ github.event.workflow_run.head_repository.fork }}
        KEY: ${{ inputs.key }}
        FOLDER: ${{ inputs.path }}
