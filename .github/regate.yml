version: 1
reviews:
  # These also approve testdata/examples/prow-labels.json.
  labels: [lgtm, approved]
protected_paths: [/policies, /action.yml, /action, /.goreleaser.yaml, /.github, /.ci]
