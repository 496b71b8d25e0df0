# Every key of version 1's first release, none at its default but version and extends.
version: 1
extends: ""
deps:
  bots: ["dependabot[bot]", "renovate[bot]"]
  auto_merge: [minor, patch, digest, pin, lockfile]
  require_signed: false
  packages:
    - {match: "web*", ecosystem: pypi, scope: production, auto_merge: [major]}
  min_age: 3d
  releases_url: https://deps.example.com
checks:
  required: [test]
  ignore: [lint]
  settle: 90s
reviews:
  required: 2
  labels: [lgtm, approved]
  threads: true
reports:
  required: [megalinter]
  authors: [ci-account]
  artifacts: ["lint-*"]
  annotations: [golangci-lint]
lint:
  scope: changed_files
  severity: warning
  ignore_rules: [E501]
  ignore_paths: [/vendor]
upstream:
  close: false
  blocked:
    - {match: tabular, ecosystem: pypi, versions: ">=2.4", by: "example/plugin#1", reason: the plugin needs 2.3}
protected_paths: [/upload]
release_notes: true
merge:
  auto: approved
  method: rebase
  approve: true
  commit_title: "{title} (#{number})"
  commit_message: "{body} {author} {release_note} {head_sha} {record}"
  update_branch: true
  delete_branch: true
  timezone: Europe/Berlin
  windows:
    - {days: [mon, tue], from: "09:00", to: "17:00"}
  freezes:
    - {from: 2026-12-20, to: "2027-01-04T08:00", reason: nobody is on call}
queue:
  enabled: true
  batch_size: 4
  retries: 1
  timeout: 1h30m
  start_timeout: 5m
  head_only: [title]
rules:
  disable: [pr.draft]
  warn: ["rendered.*"]
custom:
  limits: {lines: 500, paths: [a, b]}
