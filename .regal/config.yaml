project:
  roots:
    - policies
    - testdata/cookbook
rules:
  idiomatic:
    # `regate init` writes these into a flat folder.
    directory-package-mismatch:
      exclude-test-suffix: true
      ignore:
        files: ["internal/setup/templates/*"]
  imports:
    # The settings are data, not Rego. The engine checks these paths against their schema.
    unresolved-reference:
      except-paths:
        - data.config.**
        - data.regate.rules.team.**
        - data.snapshots.**
  performance:
    # Tests share helper functions that set the input.
    with-outside-test-context:
      ignore:
        files: ["*_test.rego"]
  style:
    external-reference:
      ignore:
        files: ["*_test.rego"]
    # Messages and whole test inputs read best unbroken.
    line-length:
      max-line-length: 150
