# The default settings. They lie here so that stock OPA finds them at data.config.
version: 1
extends: ""
deps:
  bots: ["dependabot[bot]", "renovate[bot]", "pre-commit-ci[bot]"]
  auto_merge: [minor, patch]
  require_signed: true
  packages: []
  feature_releases: []
  follow_bot: false
  min_age: 0s
  releases_url: https://api.deps.dev
  licenses: false
checks:
  required: []
  ignore: [tide]
  not_ci: []
  settle: 1m
reviews:
  required: 1
  labels: []
  threads: false
  rules: []
  bots: []
  agents:
    required: 0
    except: []
  keep_on_same_diff: true
  dismiss_stale: false
reports:
  required: []
  authors: []
  artifacts: []
  annotations: []
lint:
  scope: all
  severity: error
  security_severity: 7
  ignore_rules: []
  ignore_paths: []
upstream:
  close: true
  blocked: []
stop:
  labels: []
  titles: []
protected_paths: []
release_notes: false
merge:
  auto: safe
  method: auto
  approve: false
  commit_title: ""
  commit_message: ""
  update_branch: false
  delete_branch: false
  timezone: UTC
  windows: []
  freezes: []
queue:
  enabled: false
  batch_size: 8
  retries: 0
  timeout: 2h
  start_timeout: 10m
  head_only: []
rules:
  disable: []
  warn: []
waivers:
  by: []
  never: []
  own: true
locked: []
repositories: []
custom: {}
