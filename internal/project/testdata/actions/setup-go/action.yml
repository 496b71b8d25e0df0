name: A stand-in for actions/setup-go
description: Leaves the machine's Go in place.
inputs:
  go-version: {description: Ignored.}
  cache: {description: Ignored.}
runs:
  using: composite
  steps:
    - shell: bash
      run: exit 0
